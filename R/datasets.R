.loadStudy <- function(name, arguments, assay = NULL) {
    class <- c(arguments[["as"]], "SummarizedExperiment")[1L]
    if (!class %in% c("SummarizedExperiment", "ExpressionSet")) {
        .fail("`as` must be \"SummarizedExperiment\" or \"ExpressionSet\".")
    }
    arguments[["as"]] <- NULL
    study <- .callPython(name, arguments)
    if (!is.null(assay)) names(study$assays)[1L] <- assay
    .build(study, class)
}

#' Simulate a study with planted faults
#'
#' @param n.samples The size of each of two groups, or the size of every group.
#' @param n.genes The number of genes. A tenth of them differ in each group
#'   after the first.
#' @param scale `"counts"` of unequal depth, `"linear"` intensities or `"log"`
#'   values.
#' @param effect The standard deviation of the differences, in log2 units.
#' @param n.outliers,n.mislabeled,n.mixtures,n.duplicates How many samples get
#'   each fault.
#' @param rng A seed. R's own random numbers are neither used nor changed.
#' @param as `"SummarizedExperiment"` or `"ExpressionSet"`.
#' @return A study with the labels in the sample column `condition`, and the
#'   truth in `true_condition`, `fault`, `twin` and the gene column
#'   `differential`.
#' @examples
#' study <- siftSimulate(n.genes = 300)
#' table(study$condition, study$fault)
#' @export
siftSimulate <- function(n.samples = 12, n.genes = 2000, scale = "counts",
                         effect = 1, n.outliers = 1, n.mislabeled = 1,
                         n.mixtures = 0, n.duplicates = 0, rng = 0,
                         as = "SummarizedExperiment") {
    assay <- if (identical(scale, "counts")) "counts" else "exprs"
    .loadStudy("datasets.simulate", .given(), assay)
}

#' The two studies of the papers behind AICOUS and MFMW
#'
#' The colon study of Alon and others (1999) has 40 tumor and 22 normal samples,
#' and the leukemia study of Golub and others (1999) 47 ALL and 25 AML samples.
#' They come from Bioconductor's colonCA and golubEsets (LGPL). Each is
#' downloaded once, unless the environment variable `SAMPLESIFT_DATA` named a
#' folder with `colonCA.rda` and `Golub_Merge.rda` when Python started.
#'
#' @inheritParams siftSimulate
#' @return log10 intensities, with the groups in the sample column `label`.
#' @examples
#' if (interactive() || nzchar(Sys.getenv("SAMPLESIFT_DATA"))) {
#'     table(siftColon()$label)
#' }
#' @export
siftColon <- function(as = "SummarizedExperiment") {
    .loadStudy("datasets.colon", .given(), "exprs")
}

#' @rdname siftColon
#' @export
siftLeukemia <- function(as = "SummarizedExperiment") {
    .loadStudy("datasets.leukemia", .given(), "exprs")
}
