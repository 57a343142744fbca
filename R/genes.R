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
