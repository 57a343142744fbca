#' Find each group's outliers with AICOUS
#'
#' The method of Kadota and others (2003), as published. It has no control of
#' false alarms, and names an outlier in most faultless groups;
#' [auditSamples()] has such control.
#'
#' @param x A SummarizedExperiment (or a subclass such as DESeqDataSet), an
#'   ExpressionSet, a DGEList, an EList, or a dense or sparse matrix of genes by
#'   samples.
#' @param groupby The name of the sample column with the groups, or several
#'   names to cross. With a matrix and no `samples`, the labels themselves.
#' @param metric The distance: `"pearson"` or `"spearman"` for one minus that
#'   correlation, or `"euclidean"`.
#' @param samples With a matrix, a data frame with a row for each sample. It is
#'   matched by its row names, or by a column that holds the sample names.
#' @param assay.type The name or number of the assay. By default the first, or
#'   `exprs` in an ExpressionSet.
#' @param scale What the values are: `"counts"`, `"linear"` intensities, `"log"`
#'   values, or `"auto"` to tell from the container and the values.
#' @param key.added A prefix for the columns, in place of the usual one.
#' @return `x` with the sample columns `aicous_outlier` and `aicous_distance`,
#'   which is `NA` for a sample with no label or in a group of fewer than four.
#'   `siftResults(x, "aicous")$search` has the statistic U for each group and
#'   number of outliers.
#' @examples
#' study <- aicous(siftSimulate(n.genes = 300), "condition")
#' colnames(study)[study$aicous_outlier]
#' @export
aicous <- function(x, groupby, metric = "pearson", samples = NULL,
                   assay.type = NULL, scale = "auto", key.added = NULL) {
    .runTool("aicous", x, samples, .given())
}

#' Find mislabeled samples and a few marker genes with MFMW
#'
#' The method of Leung and Hung. Each sample is left out in turn, genes are
#' chosen on the others, and the sample is an outlier if every wrapper then gets
#' it wrong. This repeats without the outliers until there are no more. Where
#' the labels carry no signal, MFMW names no outlier and warns.
#'
#' The evidence rests on the labels alone, so an outlier is a sample to verify:
#' a non-responder looks the same.
#'
#' @inheritParams aicous
#' @param filters Any of `"snr"`, `"t"` and `"auc"`; in a list, also
#'   scikit-learn score functions from [reticulate::import()].
#' @param wrappers Any of `"wv"` (weighted voting), `"knn"` and `"svm"`; in a
#'   list, also scikit-learn classifiers.
#' @param n.filtered How many genes each filter passes on.
#' @param max.genes The most genes that one fold may choose.
#' @param n.jobs The number of workers. By default, threads on a long run.
#' @return `x` with the sample columns `mfmw_outlier`, `mfmw_round` (the round
#'   that removed the sample, or 0), `mfmw_status` and `mfmw_suggested`, and the
#'   gene columns `mfmw_count`, `mfmw_rank` and `mfmw_selected`.
#' @seealso [siftMfmwRounds()] for each round's votes and genes.
#' @examples
#' study <- mfmw(siftSimulate(6, 300, effect = 2), "condition")
#' table(study$fault, study$mfmw_status)
#' @export
mfmw <- function(x, groupby, filters = c("snr", "t", "auc"),
                 wrappers = c("wv", "knn", "svm"), n.filtered = 100,
                 max.genes = 20, n.jobs = NULL, samples = NULL,
                 assay.type = NULL, scale = "auto", key.added = NULL) {
    .runTool("mfmw", x, samples, .given())
}

#' Measure the effect of leaving samples out
#'
#' Sets class distinction and leave-one-out accuracy without some samples
#' against those without random ones, as Kadota and others (2003) did. Accuracy
#' is measured on the samples that remain, which flatters any rule that removes
#' hard samples: it describes this study, and predicts nothing for a new one.
#'
#' @inheritParams mfmw
#' @param exclude The samples to leave out: the name of a logical sample column,
#'   sample names, positions, or a logical vector. By default those that
#'   [auditSamples()] flagged or, if it has not run, the outliers of [aicous()].
#' @param n.genes The numbers of informative genes to try. By default 40 even
#'   steps up to 2,000.
#' @param n.subsets How many random subsets to draw.
#' @param rng A seed. R's own random numbers are neither used nor changed.
#' @return `x` with the curves that [siftRemovalCurves()] gives, and the sample
#'   columns `removal_excluded`, `removal_wv_error` and `removal_knn_error`. The
#'   errors are means over the numbers of genes; `siftResults(x,
#'   "removal")$obsm` has them for each.
#' @examples
#' study <- aicous(siftSimulate(n.genes = 300), "condition")
#' study <- evaluateRemoval(study, "condition", n.genes = 50, n.subsets = 100)
#' siftRemovalCurves(study)
#' @export
evaluateRemoval <- function(x, groupby, exclude = NULL, n.genes = NULL,
                            n.subsets = 1000, rng = 0, n.jobs = NULL,
                            samples = NULL, assay.type = NULL, scale = "auto",
                            key.added = NULL) {
    .runTool("evaluate_removal", x, samples, .given())
}
