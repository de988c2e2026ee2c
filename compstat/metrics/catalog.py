"""The metrics that are known by name: their spellings, directions and ranges.

Each group maps canonical names to spellings, separated by commas and written as prose prints them.
Case, accents, spaces and punctuation are ignored in matching, and ``#`` stands for any number.
Metrics that no code needs to tell apart share a row. Two marks may follow a spelling:

``!``  It gives a direction only as a whole name: "rec" is a recall, but "rec_weight" is none.
``?``  It names a model, a dataset or a summary as often, so it is no sign of a metric.

A spelling with both marks is a guess: it gives no range, and yields to a table's own evidence.
"""

import math

from compstat.core.validation import Better

Range = tuple[float, float]

SHARE: Range = (0.0, 1.0)
SIGNED: Range = (-1.0, 1.0)
NOT_NEGATIVE: Range = (0.0, math.inf)
AT_MOST_ONE: Range = (-math.inf, 1.0)
UNBOUNDED: Range = (-math.inf, math.inf)

_RISING_SHARES = {
    "accuracy": "accuracy, accuracies, acc, OA!, overall accuracy, classification accuracy,"
    " top #!, top # accuracy, top # acc, percent correct, acc norm, categorical accuracy,"
    " binary accuracy",
    "balanced_accuracy": "balanced accuracy, balanced acc, bal accuracy, bal acc, BACC, UAR,"
    " BAC!?, unweighted average recall",
    "precision": "precision, prec!, PPV, positive predictive value, pos pred value",
    "recall": "recall, rec!, sensitivity, sens!, sen!?, TPR, true positive rate, TP rate",
    "specificity": "specificity, spec!, spe!?, TNR, true negative rate",
    "sensitivity_at": "sensitivity at",
    "specificity_at": "specificity at",
    "npv": "NPV, negative predictive value, neg pred value",
    "f1": "F1, F1 measure, F-measure, F meas, F-score",
    "fbeta": "fbeta",
    "jaccard": "Jaccard index, Jaccard",
    "other_mean_of_rates": "G-mean, F2?, F0.5?, H-mean!?, H-score!?, HOS!?, IBA!?",
    "roc_auc": "ROC AUC, AUC, AUROC, AUC ROC, ROC, area under ROC, area under ROC curve,"
    " area under the ROC curve, area under curve, area under the curve, C statistic,"
    " area under the receiver operating characteristic curve",
    "roc_auc_ovr": "roc auc ovr",
    "roc_auc_ovo": "roc auc ovo, hand till",
    "partial_auc": "partial AUC, pAUC",
    "pr_auc": "PR AUC, AUPRC, AUPR, AUC PR, area under PRC, AUC PRC, PRC AUC,"
    " area under the precision-recall curve",
    "average_precision": "average precision, AP",
    "concordance": "C-index, concordance index, concordance",
    "exact_match": "exact match, EM!",
    "pass_at_k": "pass at #, pass at k, pass #!?, cons at #, maj at #, avg at #",
    "success_rate": "success rate, pass rate, solve rate, resolve rate, win rate?, resolved!?,"
    " success!?, SR!?, succ!, SPL!, completion rate, detection rate, recognition rate,"
    " acceptance rate, nDTW, task success, goal success, solved!?, pct resolved, route completion,"
    " valid rate, compilation rate, executability!, LC win rate?, OSR!?, RGSPL, SDTW, PDMS, EPDMS,"
    " driving score, registration recall, inlier ratio, feature matching recall",
    "text_overlap": "BLEU, sacreBLEU, ROUGE, ROUGE-L, ROUGE-Lsum, METEOR, chrF, SPICE!?, UAS!,"
    " LAS!?, spBLEU, GLEU, RIBES, SARI!, MAUVE, R-L!?, Smatch, CodeBLEU, edit similarity, ANLS,"
    " TEDS!, distinct #, dist #!, ROUGE-W, ROUGE-SU, BLEU-n, chrF plus, token F1, MLAS!, BLEX!,"
    " UPOS!?, XPOS!?, UFeats!?, TEDS-S, AlignScore, SummaC, QuestEval, SODA-c, SPIDEr-FL, FENSE,"
    " ERRANT!?, MaxMatch, ELAS!, CLAS!?, EULAS, labeled attachment score,"
    " unlabeled attachment score, MUC!?, CEAFe, CEAFm, BLANC!?, iBLEU, dBLEU, PARENT-F,"
    " Sentence-BLEU",
    "mean_average_precision": "mAP, mean average precision, APs!, APm!, APl!, APb!, APbox, APbb,"
    " APmask, APmk, APr!?, APH!, mAPH, mAPval, APval, APtest, mAR!?, average recall, NDS!, mINP,"
    " CMC!?, AP3D, APBEV, AP-novel, AP-base, APc!?, APf!?, APkp, mAP box, mAP mask, AOS!?, CorLoc,"
    " mean recall, RayIoU",
    "retrieval": "nDCG, nDCG cut, MRR, reciprocal rank, recip rank, hits, hit rate, hit ratio,"
    " HR at #, P at #, R at #, success at #, R-prec, bpref, rank #?, rank at #,"
    " label ranking average precision, hit at #, hit at k, H at #, N at #, HR at k, P at k, R at k,"
    " mR at #, R-precision, RBP!?, GAUC, infAP, item coverage, catalog coverage, NG at #, NDCG exp,"
    " M at #, nERR, alpha-nDCG, ILD!?, serendipity!?, user AUC, uAUC, hit!?, HR5!, HR10!, HR20!,"
    " HR50!, RBO, AQWV, mAQWV, MQWV, ATWV, MTWV, coverage at #, intra-list diversity,"
    " potential at #, AILD",
    "overlap": "IoU, mIoU, Dice, mDice, DSC?, Dice coefficient, panoptic quality, PCK, HOTA, IDF1,"
    " mAcc, aAcc, fwIoU, cIoU!?, gIoU!?, oIoU, bIoU, PQ!?, SQ!?, RQ!?, VPQ, STQ, NSD!?, AJI, J&F,"
    " PCKh, PCP!?, OKS, ADD-S!, AssA!, DetA!, AMOTA, sAMOTA, EAO, S-measure, E-measure, Sα, Eϕ, Eξ,"
    " Fβ, Fβw, maxF, wFm, ODS!?, OIS!?, mean IU, clDice, surface Dice, Dice similarity coefficient,"
    " Dice index, intersection over union, mean intersection over union, boundary IoU, iIoU, nIoU,"
    " hIoU, PQth, PQst, LSTQ, mPQ, bPQ, mFscore, mPrecision, mRecall, mF1, mPA!?, J-mean, F-mean!?,"
    " LocA!, DetRe!, DetPr!, AssRe!, AssPr!, IDP!?, IDR!?, TETA!, AO!?, Pnorm!?, meanF!?, adpF,"
    " adpE, Sm!?, AUPRO, PRO!?, sPRO, 3DPCK, mostly tracked, segmental F1, edit score, VOC score,"
    " average overlap, allAcc, SR0.5, SR0.75",
    "clustering": "NMI, normalized mutual info, V-measure, homogeneity, completeness, purity,"
    " Fowlkes-Mallows, Rand index, Rand score, B-cubed, CEAF, normalised mutual information,"
    " normalized mutual information, trustworthiness!?, B3!?, BCubed F1, clustering accuracy",
    "other_accuracy": "mCA, OAcc, pixAcc, threshold accuracy, JGA, joint goal accuracy,"
    " execution accuracy, AUACC, AUARC, CCR!?, OSCR, Sn!?, Pre!?, Accu!, classification rate,"
    " TAR!?, R-#!?, WGA!, UA!?, WAR!?, TPIR, TMR!?, GAR!?, CSI!?, critical success index,"
    " threat score, probability of detection, exact!?, strict accuracy, EM strict, last accuracy,"
    " average incremental accuracy, linear probe accuracy, kNN accuracy, clean accuracy,"
    " robust accuracy, worst-group accuracy, AAA!?, PDR!?, packet delivery ratio, POD!?",
    "molecules": "validity!?, uniqueness!?, novelty!?, QED!?, lDDT, pLDDT, TM-score, GDT-TS,"
    " DockQ, BEDROC, sequence recovery, Tanimoto?, GDT-HA, scTM, ipTM, AAR!?, atom stability,"
    " molecule stability, mol stable, atom stable, IntDiv, COV-R, COV-P, PB-valid, designability!,"
    " Fmax!?",
    "image_similarity": "FSIM, VMAF, UIQI, QNR, ESTOI, FSIMc, IW-SSIM, CW-SSIM, HaarPSI, VSI!?,"
    " Qabf, normal consistency",
}
_FALLING_SHARES = {
    "error": "error, error rate, err rate, classification error, misclassification error,"
    " misclassification rate, misclassification, top # error, top # err, top # error rate,"
    " percent incorrect, zero one loss, mmce, classif ce",
    "fpr": "FPR, false positive rate, FP rate, fall-out, false alarm rate",
    "fnr": "FNR, false negative rate, miss rate",
    "fdr": "FDR, false discovery rate",
    "false_omission_rate": "false omission rate, FOR!?",
    "other_error_rate": "EER, BER!?, balanced error, Hamming loss, FAR!?, FRR, FNMR, HTER, APCER,"
    " BPCER, ACER!?, false acceptance rate, false rejection rate, failure rate, collision rate,"
    " violation rate, hallucination rate, CHAIRs!?, CHAIRi, self-BLEU, ranking loss, one-error,"
    " D1-all, Fl-all, bad #!, FNIR, FPIR, FPPI, LAMR, MR-2!?, D1-bg, D1-fg, Fl-bg, Fl-fg,"
    " outlier rate, crash rate, off-road rate, equal error rate, half total error rate,"
    " bit error rate, block error rate, BLER, frame error rate, packet loss, miss!?, missed!?,"
    " ER!?, FER!?, missed speech, speaker confusion, speaker error, BPER, UER!, OOV rate,"
    " defect rate, contamination rate, repetition rate, blocking probability, outage probability,"
    " deadline miss rate, symbol error rate, slot error rate, concept error rate, miscoverage,"
    " HalRate, hallucination ratio, rep-#!?, seq-rep-#, FPR#TPR",
    "calibration_error": "ECE, MCE?, expected calibration error, calibration error, AdaECE, cwECE,"
    " RMSCE, ICI!?, maximum calibration error, adaptive calibration error, classwise ECE, TACE!?,"
    " SCE!?, UCE!?, ENCE!, AUSE, miscalibration, miscalibration area",
    "detection_error": "false detection rate, missed detection rate, miss detection rate",
}
_RISING_CORRELATIONS = {
    "matthews_corrcoef": "MCC, Matthews correlation, matthews corrcoef, Matthews?,"
    " Matthews correlation coefficient",
    "cohen_kappa": "kappa, Cohen's kappa, cohen kappa, kappa statistic, kap!, QWK, Cohen's κ",
    "correlation": "correlation, corr?, correlation coefficient, rank correlation, rank corr,"
    " Pearson, Pearson r, Spearman, Spearman r, Spearman rho, Kendall tau, SRCC, SROCC, PLCC,"
    " Spearman's rho, Pearson's r, Kendall's tau, Kendall!?, KRCC, KROCC, PCC!, SCC!?, CCC!?,"
    " LCC!?, ICC!?, spearmanr, pearsonr, rank IC, IC!?, Pearson correlation, Spearman correlation,"
    " Kendall correlation, Pearson corr, Spearman corr, Pearson's correlation,"
    " Spearman's correlation, KTau, CC!?, NCC!?, anomaly correlation, Kendall's τ, Kendall τ,"
    " Spearman's ρ, Spearman ρ, Pearson's ρ, Pearson ρ, Kendall's tau-b, concordance correlation,"
    " KTCC, KLCC",
    "agreement": "ARI, adjusted Rand, AMI?, adjusted mutual info, silhouette, Youden, J index,"
    " Krippendorff's alpha, Fleiss kappa, NPMI, cosine similarity, cos sim, modularity?,"
    " informedness, adjusted Rand index, adjusted mutual information, silhouette coefficient,"
    " Gwet's AC1, markedness, true skill statistic, Heidke skill score, equitable threat score,"
    " Somers' D, CSIM!, Fleiss κ, Krippendorff's α, speaker sim, spk sim, SIM-o, SIM-r,"
    " ID similarity, identity similarity, semantic similarity, Jain's index, Jain's fairness,"
    " Jain index",
    "ssim": "SSIM, MS-SSIM",
}
_RISING_SIZES = {
    "positive_likelihood_ratio": "positive likelihood ratio, LR plus",
    "diagnostic_odds_ratio": "diagnostic odds ratio, DOR!?, odds ratio",
    "quality": "PSNR, CIDEr, inception score, MOS!?, DCG, Calinski-Harabasz, IS!?, SMOS!?, NMOS!?,"
    " UTMOS, DNSMOS, ViSQOL, CSIG, CBAK, COVL, MUSIQ!?, MANIQA!?, CLIP-IQA!?, NIMA!?, UIQM, UCIQE,"
    " Dunn index, enrichment factor, PSNR-Y, Y-PSNR, PSNR-B, PSNR-HVS, WS-PSNR, mPSNR, cPSNR,"
    " CIDEr-D, peak signal-to-noise ratio, mean opinion score, OVRL, NISQA!, MUSHRA, WV-MOS, POLQA,"
    " SRMR, TOPIQ!?, LIQE!?, NRQM, VIF!?, NSS!?, SIG!?, BAK!?",
    "hypervolume": "hypervolume, HV!",
    "speed": "throughput, FPS, speedup?, QPS, per second, per sec, RTFx, TPS!?, frames per second,"
    " tokens per second, images per second, samples per second, requests per second, IOPS, goodput",
}
_FALLING_SIZES = {
    "mse": "MSE, mean squared error, mean square error, squared error",
    "rmse": "RMSE, root mean squared error, root mean square error, RMSD",
    "mae": "MAE, mean absolute error, absolute error, mean abs error",
    "log_loss": "log loss, mlogloss, multi logloss, binary logloss, mn log loss, cross-entropy?,"
    " BCE!?, binary cross-entropy?",
    "negative_likelihood_ratio": "negative likelihood ratio, LR minus",
    "regression_error": "MSLE, RMSLE, NRMSE, NMSE, NMAE, MedAE, RAE!?, RRSE, SSE!?, max error,"
    " median absolute error, mean squared log error, root mean squared log error,"
    " relative absolute error, root relative squared error, hinge loss, Huber loss, deviance,"
    " Poisson deviance, gamma deviance, Tweedie deviance, RMS!?, MSPE, RMSPE, RMSEP, RMSECV, MSFE,"
    " RMSFE, MdAE, MARE!?, MRE!, MAD!?, MUE!, ubRMSE, CVRMSE, SMSE, ISE!?, MISE!?, IAE!?, ITAE,"
    " PEHE, relative L2, rel L2, L1 error, L2 error, mean absolute deviation, WMAE, WMSE, WRMSE,"
    " MPD!?, RRMSE, rMAE, RelMAE, RelMSE, RelRMSE, MedSE, MdSE, MSRE, RMSRE, MMRE, MdMRE, MaxAE,"
    " MaxErr, AAE!?, mean relative error, relative error, sum of squared errors,"
    " residual sum of squares, root mean square deviation, ePEHE, policy risk, excess risk,"
    " L2 distance, L1 loss, L2 loss, ECM!?, EQM!, REQM, SDAE!?, STDAE, MAEP, RMSEC, RMSEV, MSEP,"
    " MAXE, NRMSD, ATE error, εATE, EAM!?, RECM, REMQ, L1!?, L2!?, AMSE, IMSE, NAE!?, ATE bias,"
    " absolute bias, abs bias, squared bias",
    "forecast_error": "MAPE, mean absolute percentage error, sMAPE, MdAPE, WAPE, wMAPE, MASE,"
    " RMSSE, WRMSSE, RSE!, MSIS, OWA!?, CRPS, WQL, SQL!, quantile loss, pinball, pinball loss,"
    " Winkler?, interval score, WIS!?, energy score, RPS!?, IBS, classif bbrier, AURC, MAAPE, MSSE,"
    " MRAE, GMRAE, MdRAE, ND!?, MQL, QICE, Theil's U, MPIW, PINAW, interval width, interval length,"
    " variogram score, continuous ranked probability score, ranked probability score, EAURC, RCRPS,"
    " MSMAPE, NRMSSE, NCRPS, CRPS-sum, mean wQL, weighted quantile loss, scaled pinball loss,"
    " mean absolute scaled error, symmetric mean absolute percentage error, normalized deviation,"
    " QLIKE, NMPIW, PINRW, integrated Brier score, INBLL, tracking error, interval len,"
    " interval size, CI width, CI length, PI width, set size!?, prediction set size, AIW!, CWC!?,"
    " inefficiency!?, Winkler score, ρ-risk, nWIS, rWIS, relative WIS, normalised interval width,"
    " QL!?",
    "perplexity": "perplexity, PPL, bits per byte, BPB, bits per character, bits per char, BPC,"
    " perplexities, bits per dim, BPD, pseudo-perplexity, PPPL, word perplexity, byte perplexity,"
    " bits per dimension, nats per dim, bits/dim, bits/byte, bits/char",
    "edit_rate": "WER, CER, TER!, DER!?, word error rate, character error rate, edit distance,"
    " JER!, WIL!?, AER!?, Levenshtein!?, minDCF, tDCF, Cllr, MetricX, cpWER, tcpWER, cpCER,"
    " SA-WER, WDER, phone error rate, phoneme error rate, sentence error rate,"
    " diarization error rate, translation edit rate, actDCF, Cavg!, minCllr, FFE!?, GPE!?, VDE!?,"
    " LSE-D",
    "image_distance": "FID, FVD, LPIPS, NIQE, Hausdorff, HD95, ASSD, Chamfer, EPE, MPJPE, ADE!?,"
    " FDE, minADE, minFDE, AbsRel, SqRel, SILog, sFID, FAD!?, MCD!?, NME, EMD!?, FDD!?, FCD, FGD!?,"
    " CMMD, Fréchet!?, DISTS!, DreamSim, BRISQUE!?, PIQE!?, ILNIQE, ERGAS, LOE!?, CIEDE#, HD!?,"
    " ASD!?, MSD!?, CD!?, AEPE, AEE!?, SAD!?, RMSE log, iRMSE, iMAE, LSD!?, WHDR, rFID, gFID,"
    " FID-VID, CLIP-FID, KVD!, FVMD, FPD!?, FloLPIPS, tLPIPS, tOF!?, GMSD, PieAPP,"
    " Hausdorff distance, 95HD, average surface distance, average symmetric surface distance,"
    " Chamfer distance, Chamfer-L1, Chamfer-L2, CD-L1, CD-L2, P2S!?, P2F!?, earth mover's distance,"
    " end-point error, EPE3D, minJADE, minJFDE, brier-minFDE, log10!?, Fréchet inception distance,"
    " MM-Dist, LMD!?, VOE!?, M-STFT, mel distance, mel-cepstral distortion, log-spectral distance,"
    " SqrRel, RelSq, RelAbs, RMSlog, logRMSE, SIRMSE, FSD!?, FTD!?, SIFID, MiFID, Fréchet distance,"
    " Fréchet audio distance, STFT distance, F0 RMSE, spectral angle, spectral convergence,"
    " mean angular error, warping error, FID-#k, Dλ!, RVD!?, SoftDTW?, Out-Noc, Out-All, D1-noc,"
    " Fl-noc, Fl-epe",
    "front_distance": "IGD, IGD plus, GD!?, generational distance, inverted generational distance,"
    " EP!, additive epsilon, IGDX, NHV!?, spacing!?, averaged Hausdorff distance,"
    " epsilon indicator, R2 indicator, hypervolume difference",
    "davies_bouldin": "Davies-Bouldin, DBI!, DB index",
    "time": "time, runtime, fit time, predict time, score time, wall time, CPU time, latency,"
    " duration, seconds, makespan, wall-clock, RTF, elapsed, TTFT, TPOT?, delay!?, GPU hours,"
    " GPU days, time to first token, inter-token latency, ITL!?, real-time factor, turnaround time,"
    " waiting time, travel time, JCT!?, execution time, exec time, training time, running time,"
    " computation time, computing time, response time, solve time, solving time, processing time,"
    " elapsed time, epoch time, query time, build time",
    "resources": "memory, mem!, FLOPs, GFLOPs, MFLOPs, MACs, GMACs, TFLOPs, MAdds, VRAM,"
    " energy consumption, power consumption, bpp!, bits per pixel, BFLOPs, KFLOPs, PFLOPs, BitOps,"
    " BOPs!, GBOPs, MMACs, Mult-Adds, peak RSS, max RSS, memory usage, memory footprint,"
    " communication cost, CO2 emissions, carbon emissions, joules, kWh!?, emissions!?, GPU memory,"
    " peak memory, disk usage, communication overhead, energy usage, energy cost",
    "pose_error": "MPVPE, MPVE, PVE!?, MPJAE, MPJVE, RPE!?, RRE!?, mATE!?, mAOE, mAVE!, mAAE,"
    " AMOTP, drift!?, jitter!?, TRE!?, PA-MPJPE, P-MPJPE, N-MPJPE, W-MPJPE, WA-MPJPE, PA-MPVPE,"
    " MPJRE, MRPE, V2V!?, accel error, foot skating, foot sliding, absolute trajectory error,"
    " relative pose error, reprojection error, navigation error, t-rel!, r-rel!, distance to goal,"
    " DTG!, ATE!?, RPE trans, RPE rot, depth L1, accel!?, OSPA, GOSPA, TDI!?",
    "effort": "tour length, route length, tardiness, flowtime, NFE!, NFEs!, function evaluations,"
    " ERT!?, PAR10, ARPD, relative percentage deviation, timeouts, violations, collisions,"
    " total tardiness, weighted tardiness, Cmax!?, total flow time, RPD!?, PAR2,"
    " constraint violation, sample complexity, queue length, number of vehicles, num vehicles,"
    " total distance, travel distance, route distance, path length, tour cost, total cost,"
    " travel cost, routing cost, solution cost, bins used, colors used, edge cut, infeasibility,"
    " lateness, earliness, idle time, completion time, ARD!?, fuel consumption, expanded nodes,"
    " nodes expanded, search nodes, backtracks, steps to goal, tour len, WCSS, inertia!?,"
    " age of information, AoI!?",
}
_RISING_TO_ONE = {
    "r2": "R², R squared, Rsq, coefficient of determination",
    "skill": "explained variance, NSE!?, KGE, MOTA, BERTScore, Nash-Sutcliffe, Kling-Gupta,"
    " skill score, CRPSS, BSS!?, Brier skill score, MODA!?, Nash-Sutcliffe efficiency,"
    " Kling-Gupta efficiency, index of agreement, adjusted R², adj R², pseudo R², MSESS, RPSS,"
    " sMOTSA, MOTSA",
    "partial_auc_mcclish": "partial auc mcclish",
    "net_benefit": "net benefit",
}
_RISING = {
    "reward": "reward, return?, Elo?, SNR?, SDR, PESQ, STOI, BLEURT, COMET!?, CLIPScore,"
    " Sharpe ratio, rating!, returns?, human normalized score, HNS!, profit!?, Sortino ratio,"
    " Calmar ratio, Sharpe!?, SI-SDR, SI-SNR, SDRi, SNRi, SI-SDRi, SI-SNRi, SSNR, SIR!?, CNR!?,"
    " BARTScore, MoverScore, COMETKiwi, xCOMET, CLIP-T, CLIP-I, CLIP sim, ImageReward, PickScore,"
    " HPSv#, aesthetic score, FActScore, episode return, episodic return, normalized return,"
    " normalised return, D4RL score, Arena Elo, TrueSkill!?, annualized return, annualised return,"
    " cumulative return, SegSNR, fwSegSNR, ERLE, SINR, uSDR, cSDR, UniTE!?, YiSi, UniEval,"
    " VQAScore, DINO-I, DINO score, LSE-C, Sync-C, spectral efficiency, sum rate, AUUC, Qini!,"
    " annual return, total return, excess return, CAGR, ROI!?, ROR!?, rate of return, PnL,"
    " profit factor, net profit, Sortino!?, Calmar!?, Omega ratio, Treynor ratio, revenue!?,"
    " social welfare, BLEURT-20",
    "likelihood": "log-likelihood, log lik, ELBO, ELPD, mutual info?, mutual information?, LL!?,"
    " log prob, LPD!?, LPPD, MLL!?, marginal likelihood",
    "right_answers": "correct?, correctly?, true positive, true negative, true pos, true neg,"
    " true positives, true negatives, predictive value, TP!?, TN!?",
    "judgement": "fluency!?, coherence!?, relevance!?, faithfulness!?, factuality!?, helpfulness!?,"
    " informativeness!?, naturalness!?, adequacy!?, correctness!?, diversity!?, speaker similarity,"
    " groundedness!?, harmlessness!?, truthfulness!?, engagingness!?, grammaticality!?,"
    " intelligibility!?, answer relevancy, answer relevance, context relevance, topic coherence,"
    " topic diversity, subject consistency, background consistency, temporal consistency,"
    " motion smoothness, aesthetic quality, imaging quality, content preservation, style accuracy,"
    " style strength, readability!?, meaning preservation, simplicity!?, aggregate diversity,"
    " fidelity!?",
    "lasting": "survival time, time to collision, time to failure, time between failures, MTBF,"
    " MTTF, time alive, network lifetime, battery life, uptime!?",
    "risk_adjusted": "ICIR, rank ICIR, information ratio",
    "transfer": "BWT!, FWT!, backward transfer, forward transfer",
    "foreign_rising": "exactitud, exactitude, acurácia, accuratezza, precisão, precisione,"
    " Präzision, Genauigkeit, Trefferquote, sensibilidad, sensibilidade, sensibilité, Sensitivität,"
    " especificidad, especificidade, spécificité, Spezifität, exhaustividad, revocação, rappel,"
    " dokładność, doğruluk, akurasi, presisi, точность, полнота, точність, 准确率, 準確率, 准确度,"
    " 正确率, 精确率, 精确度, 召回率, 查准率, 查全率, 灵敏度, 特异度, 成功率, 正解率, 適合率,"
    " 再現率, 정확도, 정밀도, 재현율, acurácia balanceada, acierto, aciertos, acerto, acertos,"
    " justesse, taux de réussite, tasa de éxito, Erfolgsrate, Erkennungsrate,"
    " Korrektklassifikationsrate, sensibilità, specificità, richiamo, nauwkeurigheid, precisie,"
    " noggrannhet, nøjagtighed, nøyaktighet, tarkkuus, precyzja, czułość, swoistość, skuteczność,"
    " přesnost, úspěšnost, pontosság, acuratețe, kesinlik, duyarlılık, özgüllük, ketepatan,"
    " độ chính xác, ακρίβεια, чувствительность, специфичность, повнота, F-мера, دقت, الدقة, 精确性,"
    " 准确性, 精准率, 精準率, 正確率, 精確率, 识别率, 命中率, 通过率, 胜率!, 敏感度, 敏感性,"
    " 特异性, 交并比, 峰值信噪比, 结构相似性, 决定系数, 吞吐量, 帧率, 正答率, 認識率, 感度!,"
    " 特異度, 민감도, 특이도, 성공률, beneficio!, lucro!, ganancia!, recompensa, récompense,"
    " Belohnung, ricompensa, награда, tasa de acierto, tasa de clasificación, taxa de acerto,"
    " tasa clas, medida F, F-mesure, F-Maß, 奖励, 回报, 收益率, 夏普比率, 相关系数, 相似度, 覆盖率,"
    " 得分率, 精度!?, 報酬, 보상, 检测率, 检出率",
}
_FALLING = {
    "nll": "NLL, NLPD, negative log-likelihood, neg log likelihood, neg log lik,"
    " negative likelihood, MNLL, MNLP, MSLL, negative log predictive density, negative ELBO,"
    " neg ELBO, NELBO",
    "information_criterion": "AIC, AICc, BIC, WAIC, DIC!?",
    "distance": "distance?, divergence?, KLD, KID!?, MMD?, Wasserstein?, regret, optimality gap,"
    " opt gap, dist!?, KL!?, KL div, JSD!, SWD!?, DTW!?, discrepancy!?, distortion!?, gap!?,"
    " primal gap, duality gap, primal integral, suboptimality, forgetting!?, BD-rate, Vina score,"
    " docking score, Kullback-Leibler, Jensen-Shannon, JS div, Hellinger?,"
    " total variation distance, TVD!?, sliced Wasserstein, energy distance, SHD!,"
    " structural Hamming distance, simple regret, cumulative regret, MIP gap, Vina dock, Vina min,"
    " BD-BR, variation of information, KSD!, Sinkhorn?, Wass!?, W1 distance, W2 distance,"
    " Fgt!, PAPR, THD!?, EVM!?",
    "loss": "loss, losses?, err, errors, cost?, times?, secs?, sec?",
    "wrong_answers": "incorrect?, incorrectly?, misclassified, unclassified, false positive,"
    " false negative, false positives, false negatives, false pos, false neg, false alarm,"
    " false omission, false discovery, IDSW, ID switches, FP!?, FN!?, mostly lost, Frag!?,"
    " fragmentations, false alarms, false accepts, false rejects, missed detections",
    "unfairness": "demographic parity difference, equalized odds difference,"
    " equal opportunity difference, unfairness, demographic parity gap, equalized odds gap,"
    " equal opportunity gap, DP gap, EO gap",
    "foreign_falling": "erro, erreur, errore, Fehler, Fehlerrate, Fehlerquote, błąd, hata!,"
    " pérdida, perda, Verlust, tiempo, temps!, Zeit, Laufzeit, czas, süre!?, waktu, coste!?,"
    " costo!?, custo!?, coût!?, Kosten!?, ошибка, погрешность, потери, время, похибка, 误差, 誤差,"
    " 错误率, 错词率, 字错率, 损失, 損失, 困惑度, 耗时, 时间!, 延迟, 오차, 오류율, 손실, erros,"
    " errores, erreurs, errori, Rechenzeit, Trainingszeit, perte!, perdita, perplejidad,"
    " perplexidade, perplexité, Perplexität, latencia, latence, Latenz, durée, duración, duração,"
    " foutpercentage, looptijd, błędu, chyba!, chybovost, hiba!, eroare, hata oranı, kesalahan,"
    " galat, sai số, σφάλμα, ошибки, ошибок, помилка, перплексия, задержка, خطا, 錯誤率, 误报率,"
    " 漏报率, 误检率, 漏检率, 误识率, 失败率, 时延, 用时, 运行时间, 训练时间, 推理时间, 執行時間,"
    " 実行時間, 計算時間, 処理時間, 誤り率, 에러율, 실행 시간, distancia!, distanza!, Distanz!,"
    " Abweichung!?, расстояние!, стоимость!?, затраты!, tempo de execução, tempo di esecuzione,"
    " tempo médio, temps d'exécution, temps de calcul, Ausführungszeit, 成本!, 总成本, 路径长度,"
    " 总距离, 能耗, 显存, 内存占用, 最大回撤, 完工时间, 等错误率, 均方差, 碰撞率, 소요 시간,"
    " 지연 시간",
}
_RANKS = {"mean_rank": "rank?, ranking?, Friedman rank?, Friedman ranking?, MR!?, MedR, MdR!, MnR!"}
_COEFFICIENTS = {
    "calibration_slope": "calibration slope, cal slope, calib slope, C-slope",
    "calibration_intercept": "calibration intercept, cal intercept, calib intercept,"
    " calibration-in-the-large, CITL",
}
_RATIOS = {
    "observed_expected": "O/E ratio, OE ratio, observed/expected, observed to expected,"
    " observed to expected ratio",
    "expected_observed": "E/O ratio, expected/observed",
}
# Some studies raise these and others lower them, or they can be too high or too low.
_UNDIRECTED = {
    "objective": "fitness!, objective value!, objective function value!, obj value!",
    "bias": "MBE!?, PBIAS!, mean bias error",
    "interval_coverage": "PICP!, coverage probability!",
    "either_way": "lead time, flight time, dwell time, watch time, battery time,"
    " inter-class distance",
}

GROUPS: tuple[tuple[Better | None, Range, dict[str, str]], ...] = (
    ("higher", SHARE, _RISING_SHARES),
    ("lower", SHARE, _FALLING_SHARES),
    ("higher", SIGNED, _RISING_CORRELATIONS),
    ("higher", NOT_NEGATIVE, _RISING_SIZES),
    ("lower", NOT_NEGATIVE, _FALLING_SIZES),
    ("higher", AT_MOST_ONE, _RISING_TO_ONE),
    ("higher", UNBOUNDED, _RISING),
    ("lower", UNBOUNDED, _FALLING),
    ("higher", SHARE, {"roc_n": "roc n"}),
    ("lower", (0.0, 2.0), {"brier_score": "Brier score, Brier, brier score loss, brier class"}),
    ("lower", (1.0, math.inf), _RANKS),
    (None, SHARE, {"prevalence": "prevalence?"}),
    (None, UNBOUNDED, _COEFFICIENTS),
    (None, NOT_NEGATIVE, _RATIOS),
    (None, UNBOUNDED, _UNDIRECTED),
)

# These can be too high or too low, so the best value is the one closest to the ideal.
IDEALS = {
    "calibration_slope": 1.0,
    "calibration_intercept": 0.0,
    "observed_expected": 1.0,
    "expected_observed": 1.0,
}

# Labels for names that are code rather than words.
LABELS = {
    "brier": "Brier score",
    "brier_score_loss": "Brier score",
    "cohen_kappa": "Cohen's kappa",
    "fbeta": "F-score",
    "hand_till": "one-vs-one ROC AUC",
    "jaccard": "Jaccard index",
    "matthews_corrcoef": "Matthews correlation",
    "observed_expected": "O/E ratio",
    "partial_auc_mcclish": "standardised partial AUC",
    "roc_auc_ovo": "one-vs-one ROC AUC",
    "roc_auc_ovr": "one-vs-rest ROC AUC",
    "roc_n": "ROC AUC",
    "sensitivity_at": "sensitivity",
    "specificity_at": "specificity",
}

# A name that holds one of these is no share of anything, so its scale differs between datasets.
NO_SHARES = ("mse", "mae", "mape", "loss", "time", "squared", "absolute", "ratio", "deviance")
# These stand for many metrics, so a value outside their usual range shows nothing.
VAGUE = ("error", "loss", "err", "errors", "cost")
