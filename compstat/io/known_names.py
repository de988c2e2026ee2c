"""Names of well-known models and datasets, in lower case with their words run together.

They are one sign among others of what a row or column holds, so the lists need not be complete.
A number after a name is ignored: "cifar" stands for CIFAR-10 and CIFAR-100. The patterns are for
families of names, and are searched for in a name's words.
"""

MODELS = {
    "any field": "our ours proposed baseline vanilla oracle random majority dummy ensemble teacher"
    " student finetune finetuning zeroshot scratch sourceonly supervised human sota",
    "classical": "svm svc svr rf forest randomforest extratrees dt tree decisiontree cart j48 nb"
    " gnb bayes naivebayes lr logreg logistic logisticregression linearregression linear lda qda"
    " mlp ann lightgbm lgbm lgb gbm gbdt gbt bagging stacking voting ridge lasso elasticnet ols"
    " perceptron kneighbors kmeans dbscan gmm hmm crf pca iforest isolationforest lof ocsvm"
    " adasyn rus ros autogluon autosklearn tpot flaml tabpfn",
    "language": "gru elmo glove word2vec fasttext tfidf bm25 dpr bart t5 mt5 xlm xlmr electra ernie"
    " mistral mixtral claude gemini deepseek phi falcon baichuan vicuna alpaca palm opt bloom"
    " pythia olmo yi glm chatglm internlm internvl llava blip minicpm kimi grok mamba rwkv lora"
    " adapter seq2seq whisper wav2vec wavlm",
    "vision": "vit deit swin clip convnext inception xception detr ssd fcos fcn deeplab deeplabv"
    " sam dino dinov simclr moco byol swav simsiam nerf 3dgs bicubic edsr rcan swinir ddpm ddim"
    " mixup cutmix cutout fixmatch mixmatch erm coral irm maml fedavg fedprox ewc icarl lwf",
    "graphs": "gin gat gatv graphsage sgc appnp gcnii deepwalk node2vec dgi transe distmult rotate"
    " conve bpr ncf neumf ngcf sasrec gru4rec deepfm itemknn",
    "time series": "prophet naive snaive ets theta tbats nbeats nhits deepar tft tcn dlinear"
    " nlinear patchtst tide tsmixer timemixer chronos timesfm moirai persistence dtw boss weasel"
    " hivecote inceptiontime",
    "search and control": "ga de cmaes jade jso gwo woa hho aco moead spea ibea smsemoa greedy"
    " tabu annealing genetic gurobi cplex ortools lkh concorde sgd adam adamw rmsprop ppo dqn sac"
    " td3 ddpg a2c a3c trpo cql iql rainbow dreamer dreamerv qmix mappo",
}
MODEL_FAMILIES = (
    r"\d? ?k? ?nn|c4 5|xgb\w*|\w*boost(?:ing)?|\w*[cdrg]nn|\w*lstm|\w*gcn|\w*bert\w*|\w*gpt\w*"
    r"|\w*llama\w*|qwen\w*|gemma\w*|(?!\w*(?:image|shape|model|activity|word|audio|math))\w+net\d*"
    r"|res(?:net|next)\w*|vgg\w*|u net|yolo\w*|\w+former|\w*gan|\w*vae|\w*smote\w*|\w*arimax?"
    r"|\w*rocket|nsga\w*|\w*pso|\w*shade|\w+(?:classifier|regressor)|w o|\d+(?: \d)?b"
)

DATASETS = {
    "tabular": "iris wine adult abalone glass sonar ionosphere vehicle yeast ecoli diabetes pima"
    " heart breast cancer wdbc digits mushroom zoo spambase letter segment credit german australian"
    " housing boston california concrete kin8nm naval yacht higgs covertype covtype haberman"
    " hepatitis dermatology vowel satimage shuttle phoneme banknote titanic compas waveform"
    " wisconsin thyroid arrhythmia pageblocks optdigits pendigits madelon nursery",
    "vision": "svhn stl usps pascal ade20k cityscapes camvid kitti nuscenes waymo nyu nyuv scannet"
    " s3dis shapenet modelnet cub aircraft stanfordcars oxfordpets pets dtd eurosat sun397 places"
    " inaturalist celeba ffhq lsun lfw lvis kinetics hmdb activitynet msrvtt msvd didemo ntu"
    " market1501 dukemtmc msmt cuhk mot17 mot20 lasot got10k set5 set14 bsd urban100 manga109 div2k"
    " gopro sidd pacs vlcs officehome domainnet visda omniglot mvtec kvasir isic brats acdc synapse"
    " chexpert mimic duts ecssd sintel llff mipnerf mpii",
    "language": "imdb rte mrpc cola qqp glue superglue wic wsc copa multirc race agnews dbpedia"
    " trec newsgroups 20news reuters ohsumed ptb enwik lambada pile ontonotes tacred semeval xsum"
    " cnndm samsum iwslt flores msmarco nq naturalquestions fever scifact nfcorpus gsm8k math500"
    " hellaswag winogrande arc boolq humaneval mbpp bbh aime amc agieval ceval ifeval mmmu mme pope"
    " mathvista alpacaeval codeforces spider librispeech aishell timit voxceleb commonvoice vctk",
    "graphs": "cora citeseer pubmed reddit ppi mutag proteins enzymes nci ptc collab dblp acm"
    " chameleon squirrel cornell texas actor blogcatalog coauthor zinc qm9 bbbp bace tox21 toxcast"
    " sider clintox esol freesolv fb15k wn18 wn18rr yago movielens ml1m ml100k amazon gowalla"
    " lastfm netflix criteo avazu tmall taobao epinions",
    "time series": "electricity ecl traffic weather exchange ili solar metrla smd msl smap swat"
    " tourism adiac gunpoint arrowhead beef coffee",
    "search and control": "sphere rosenbrock rastrigin ackley griewank schwefel michalewicz branin"
    " hartmann zakharov halfcheetah hopper walker walker2d humanoid antmaze cartpole acrobot"
    " mountaincar lunarlander pendulum breakout pong seaquest qbert spaceinvaders beamrider enduro",
}
DATASET_FAMILIES = (
    r"\w*mnist|cifar\w*|\w*imagenet\w*|\w*coco\w*|voc\d*|flickr\w*|caltech\w*|food\d*|flowers\d*"
    r"|ucf\w*|ogb\w*|sst\w*|\w+nli|sts\w*|squad\w*|wmt\w*|conll\w*|wiki\w+|\w*mmlu|\w+qa(?:v\d)?"
    r"|\w*bench|ett[hm]\d|pems\w*|yelp\w*|(?:zdt|dtlz|wfg|uf|cec)\d+"
    r"|(?:data ?set|data|task|ds|^d) ?\d+"
)
