"""Directions and ranges are those of each metric's definition."""

import math

import pytest
from sklearn.metrics import get_scorer_names

from compstat.metrics import catalog, get
from compstat.metrics.info import is_metric, mentions_metric, metric_info

DIRECTIONS = {
    "higher": "neg_mean_squared_error|d2_absolute_error_score|mean_test_neg_log_loss|Top-1 Acc|AUC"
    "|F-Score|Percent_correct|mean reciprocal rank|error ↑|R²|mAP50|Top-1|pass@1|nDCG@10"
    "|ROUGE-L|rouge1|BLEU-4|chrF++|sacreBLEU|HV|testAUC|Area_under_ROC|Num_true_positives|P@10"
    "|Kappa_statistic|IR_precision|acc_norm,none|eval/f1|mAP@0.5:0.95|metrics/mAP50(B)|lr+"
    "|gain (more is better)|log-likelihood|negative MSE|eval_samples_per_second|1 - error"
    "|Spearman rank correlation|Rank-1|ndcg_cut_10|δ<1.25|δ₁|δ < 1.25²|AP_S|mAP^val 50-95"
    "|valid_hit@10|F₁|img/s|tokens/sec|SI-SNRi (dB)|测试集准确率|Précision|Acurácia|Точность (%)"
    "|F_β^w|Dist-2|size (higher values are better)|得分（越高越好）|TPR@1%FPR|SQL accuracy"
    "|Macro P|micro-R|MacroF1|Kendall's τ|BLEURTmean|Tasa de acierto|CAGR|MASE skill score"
    "|time to failure|Acc (5cm)|Acc (m)|MNLI Acc (mm)|Accuracy (M)|TrainRec",
    "lower": "test_error|valLoss|RMSE|fit_time|score ↓|dice_loss|Percent_incorrect|top1_err|FPR95"
    "|neg_log_likelihood|false positive rate|Time (s)|WQL|WAPE|TER|pinball|bits_per_byte|IGD|IGD+"
    "|MeanAbsoluteError|meanabsoluteerror|valRMSE|testmse|Size (less is better)|lr-|1-AUC"
    "|Elapsed_Time_training|Percent_unclassified|Num_false_negatives|Root_mean_squared_error"
    "|word_perplexity|eval_metrics/mean_weighted_sum_quantile_loss|MASE[0.5]|rec_loss|Avg. rank"
    "|δ>1.25|Median EP"
    "|lowerIsBetter|classif.ce|regr.rmse|F1 loss|sCRPS|relMSE|rFID|cpWER|PA-MPJPE (mm)|Abs Rel"
    "|Train (s)|Inf. (μs/sample)|inference_ms_per_image|Speed (ms)|Gap (%)|Self-BLEU|平均绝对误差"
    "|Erreur moyenne|Tiempo (s)|MAE (kcal/mol)|KL|false detection rate|Forgetting|CD"
    "|negative test log likelihood|Sqr.Rel|Interval Len|FPs|epochs to 90% accuracy|p95 TTFT"
    "|TimeTaken|time per step|最大回撤|Acc. (cm)|CD (×1e-3)|bits/dim|compression time"
    "|TimeMillis|TimeExec|Comp. (mm)",
    None: "score|value|terror|sentiment|accuracy per time|accuracy for error|Accuracy drop|Δ Acc"
    "|error reduction|negative recall|O:E ratio|rec_weight|prevalence|time saved|p|error-free rate"
    "|GAP|SP|CD4|PER|fitness|Speed|ASR|Δ1|Method(s)|accuracy gap|Δ (ms)|MBE|MS-COCO"
    "|CoNLL|TimeMixer|InceptionTime|feature map|mixed precision|out-of-time|time series"
    "|memory efficiency|CE loss recovered|lead time|RTE|hamming_score|TimesNet",
}


@pytest.mark.parametrize("better", DIRECTIONS)
def test_direction_from_the_name(better):
    found = {name: metric_info(name).better for name in DIRECTIONS[better].split("|")}
    assert {name: way for name, way in found.items() if way != better} == {}


def test_the_direction_of_every_scorer_of_scikit_learn_is_known():
    assert [n for n in get_scorer_names() if metric_info(f"test_{n}").better != "higher"] == []


@pytest.mark.parametrize(
    ("name", "canonical", "limits"),
    [
        ("Top-1 Acc. (%)", "accuracy", (0, 1)),
        ("best_test_acc", "accuracy", (0, 1)),
        ("split3_test_accuracy", "accuracy", (0, 1)),
        ("Error rate ↓", "error", (0, 1)),
        ("F-Score", "f1", (0, 1)),
        ("Macro-F1", "f1", (0, 1)),
        ("Avg. rank", "mean_rank", (1, math.inf)),
        ("average precision", "average_precision", (0, 1)),
        ("Recall@10", "recall_at_k", (0, 1)),
        ("val_MCC", "matthews_corrcoef", (-1, 1)),
        ("mean_test_mse", "mse", (0, math.inf)),
        ("test_neg_log_loss", None, (-math.inf, 0)),
        ("Accuracy drop", None, (-math.inf, math.inf)),
        ("Δ Acc", None, (-math.inf, math.inf)),
    ],
)
def test_only_a_whole_name_has_a_range(name, canonical, limits):
    info = metric_info(name)
    assert (info.canonical, info.range) == (canonical, limits)


def test_no_spelling_stands_in_two_rows():
    rows = [row for _, _, group in catalog.GROUPS for row in group.items()]
    wrong = [
        spelling
        for canonical, spellings in rows
        for spelling in spellings.split(", ")
        if metric_info(spelling.replace("#", "5")).canonical != canonical
    ]
    assert wrong == []


def test_a_short_name_with_other_meanings_implies_no_range():
    assert metric_info("Success").range == metric_info("CD").range == (-math.inf, math.inf)


def test_names_of_metrics_are_told_from_other_names():
    assert all(map(is_metric, ["test loss", "Top-1 (%)", "pass@1", "IGD", "score", "F1 macro"]))
    assert not any(map(mentions_metric, ["F2", "COMET", "Rank", "GD", "iris", "Random Forest"]))
    assert all(map(is_metric, ["sCRPS", "box AP", "δ<1.25", "final_best_fitness", "准确率"]))
    assert not any(map(mentions_metric, ["RL", "DTW", "SAM", "Chair", "PQ", "mBERT", "ResNet"]))
    assert mentions_metric("Focal loss")
    assert not is_metric("Focal loss")


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("auprc", "pr_auc"),
        ("AUROC", "roc_auc"),
        ("acc", "accuracy"),
        ("Sens_macro", "recall_macro"),
    ],
)
def test_a_built_in_metric_answers_to_every_spelling(spelling, name):
    y, predicted = [0, 1, 1, 0, 1], [0, 1, 0, 1, 1]
    assert get(spelling)(y, predicted) == get(name)(y, predicted)


@pytest.mark.parametrize("word", ["Valence", "trainer", "validate", "meander", "Class"])
def test_an_ordinary_word_is_no_metric_run_together_with_another(word):
    assert metric_info(word).better is None


@pytest.mark.parametrize("name", ["Ave Err ± Std Dev", "RMSE (± sd)"])
def test_a_spread_beside_a_metric_leaves_its_direction(name):
    assert metric_info(name).better == "lower"
