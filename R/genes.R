#' Rank genes by how well they tell the groups apart
#'
#' @inheritParams aicous
#' @param method `"snr"` for the difference of the means over the sum of the
#'   standard deviations, `"t"` for Welch's t, or `"auc"` for twice the area
#'   under the ROC curve less one.
#' @param exclude Samples to leave out: the name of a logical sample column,
#'   sample names, positions, or a logical vector.
#' @return `x` with the gene columns `snr_score`, positive where a gene is
#'   higher in the first level, and `snr_rank`, which is `NA` for a gene that
#'   was filtered out. The prefix is the method. With more than two groups each
#'   is set against the rest: the score is the strongest, `snr_group` is its
#'   group, and `siftResults(x, "snr")$varm` has them all.
#' @examples
#' study <- siftRankGenes(siftSimulate(n.genes = 300), "condition", "t")
#' genes <- SummarizedExperiment::rowData(study)
#' head(genes[order(genes$t_rank), ])
#' @export
siftRankGenes <- function(x, groupby, method = "snr", exclude = NULL,
                          samples = NULL, assay.type = NULL, scale = "auto",
                          key.added = NULL) {
    .runTool("rank_genes", x, samples, .given())
}

#' Find the tissues in which each gene is specifically high or low
#'
#' A gene's mean log values across the tissues are searched for outliers with
#' the statistic of [aicous()]. This has no error control and ignores the size
#' of a difference, so filter the calls by fold change.
#'
#' @inheritParams aicous
#' @param groupby The name of the sample column with the tissues, several names
#'   to cross, or `NULL` if each sample is a tissue.
#' @param max.share The largest share of the tissues that can be specific for
#'   one gene, high and low together; at most 0.5.
#' @return `x` with the gene columns `specific_up` and `specific_down`, which
#'   name the tissues, and `specific_n_up` and `specific_n_down`, which count
#'   them. `siftResults(x, "specific")$varm$specific` is genes by tissues: 1 for
#'   high, -1 for low and 0 otherwise.
#' @examples
#' study <- specificGenes(siftSimulate(rep(3, 8), 300), "condition")
#' head(siftResults(study, "specific")$varm$specific)
#' @export
specificGenes <- function(x, groupby, max.share = 0.25, samples = NULL,
                          assay.type = NULL, scale = "auto", key.added = NULL) {
    .runTool("specific_genes", x, samples, .given())
}
