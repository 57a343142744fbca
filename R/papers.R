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
