#' Draw the audit's results
#'
#' The pictures of [siftReport()], one at a time.
#'
#' * `siftPlotSampleMap()`: the first two principal components, with the flagged
#'   samples ringed and named.
#' * `siftPlotCorrelation()`: the samples' correlations, by group.
#' * `siftPlotDamageSigns()`: one sample's signs of damage against the limit.
#' * `siftPlotSampleGenes()`: the genes that speak against one sample.
#' * `siftPlotTopGenes()`: the top genes with and without the flagged samples.
#' * `siftPlotAuditAccuracy()`: the held-out accuracies of [evaluateAudit()].
#'
#' @inheritParams siftPlotAicousSearch
#' @param stratum For pseudobulk, the level of `within` to draw. By default the
#'   one with most flags.
#' @param n.samples The most samples to draw: the most doubted, and an even
#'   spread of the others.
#' @param sample The name of a sample. By default the most doubted.
#' @param n.genes Genes that rank this high either way are drawn.
#' @inherit siftPlotAicousSearch return
#' @examples
#' study <- auditSamples(siftSimulate(), "condition")
#' siftPlotSampleMap(study)
#' siftPlotSampleGenes(study, "S05")
#' @export
siftPlotSampleMap <- function(x, stratum = NULL, key = "sift", file = NULL,
                              width = NULL, height = NULL) {
    .drawPlot("sample_map", x, .given())
}

#' @rdname siftPlotSampleMap
#' @export
siftPlotCorrelation <- function(x, n.samples = 200, key = "sift", file = NULL,
                                width = NULL, height = NULL) {
    .drawPlot("correlation", x, .given())
}

#' @rdname siftPlotSampleMap
#' @export
siftPlotDamageSigns <- function(x, sample = NULL, key = "sift", file = NULL,
                                width = NULL, height = NULL) {
    .drawPlot("damage_signs", x, .given())
}

#' @rdname siftPlotSampleMap
#' @export
siftPlotSampleGenes <- function(x, sample = NULL, key = "sift", file = NULL,
                                width = NULL, height = NULL) {
    .drawPlot("sample_genes", x, .given())
}

#' @rdname siftPlotSampleMap
#' @export
siftPlotTopGenes <- function(x, n.genes = 20, key = "sift", file = NULL,
                             width = NULL, height = NULL) {
    .drawPlot("top_genes", x, .given())
}

#' @rdname siftPlotSampleMap
#' @export
siftPlotAuditAccuracy <- function(x, key = "nested", file = NULL, width = NULL,
                                  height = NULL) {
    .drawPlot("audit_accuracy", x, .given())
}
