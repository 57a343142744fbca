suppressPackageStartupMessages({
    library(Biobase)
    library(SummarizedExperiment)
})

quietly <- function(code) suppressMessages(code, classes = "siftMessage")

# Skips for want of a package, except in CI, where every test must run.
needs <- function(package) {
    if (!nzchar(Sys.getenv("CI"))) testthat::skip_if_not_installed(package)
}

# One analysis that writes sample columns, and one that writes gene columns.
both <- function(x, ...) {
    quietly(siftRankGenes(aicous(x, "condition", ...), "condition"))
}

smallStudy <- function(...) siftSimulate(n.genes = 300, ...)

# A study with everything that a careless conversion would change.
awkwardStudy <- function() {
    study <- smallStudy(n.samples = 6)
    labels <- c("\u5bfe\u7167", "trait\u00e9")
    study$condition <- factor(labels[study$condition], c("unused", rev(labels)))
    study$count <- c(NA, 2:12)
    study$passed <- c(NA, rep(c(TRUE, FALSE), length.out = 11))
    study$remark <- c(NA, "NA", "", iconv("caf\u00e9", "UTF-8", "latin1"), 5:12)
    study$rin <- c(NA, Inf, 3:12 / 2)
    study$stage <- ordered(c(NA, rep("II", 5), rep("I", 6)), c("II", "I"))
    study$day <- as.Date("2020-01-01") + c(NA, 1:11)
    study$time <- as.POSIXct("2020-01-01", tz = "Europe/Paris") + c(NA, 1:11)
    assay(study, "logged") <- log2(assay(study) + 1)
    genes <- rowData(study)
    ranges <- GenomicRanges::GRanges(
        paste0(c("chr2", "chr1"), ":", 1:300, "-", 10:309, ":+"),
        seqlengths = c(chr2 = 500L, chr1 = 600L)
    )
    rowRanges(study) <- setNames(ranges, rownames(study))
    rowData(study) <- genes
    S4Vectors::metadata(study) <- list(lab = "ours", depth = list(lanes = 1:3))
    study
}

# Take away what the analyses added.
withoutResults <- function(study, original) {
    samples <- colData(study)[names(colData(original))]
    genes <- rowData(study)[names(rowData(original))]
    mcols(samples) <- mcols(genes) <- NULL
    colData(study) <- samples
    rowData(study) <- genes
    S4Vectors::metadata(study)$samplesift <- NULL
    study
}
