# The pictures are matplotlib's, drawn at the size of the device or the file.

.plotDpi <- 200
.plotInches <- c(7, 5)

.plotSize <- function(width, height, toFile) {
    size <- if (toFile) .plotInches else grDevices::dev.size("in")
    if (!is.null(width)) size[1L] <- width[1L]
    if (!is.null(height)) size[2L] <- height[1L]
    if (!is.numeric(size) || !isTRUE(all(size > 0 & size <= 50))) {
        .fail("`width` and `height` are in inches, above 0 and at most 50.")
    }
    size
}

.checkedPath <- function(path, argument) {
    if (!is.character(path) || length(path) != 1L || is.na(path)) {
        .fail("`", argument, "` must be the path of one file.")
    }
    enc2utf8(path.expand(path))
}

.drawPlot <- function(name, x, arguments) {
    file <- arguments[["file"]]
    size <- .plotSize(arguments$width, arguments$height, !is.null(file))
    arguments[c("file", "width", "height")] <- NULL
    canvas <- list(
        file = if (is.null(file)) {
            withr::local_tempfile(fileext = ".png")
        } else {
            .checkedPath(file, "file")
        },
        width = size[1L], height = size[2L], dpi = .plotDpi
    )
    .onStudy(paste0("pl.", name), x, arguments, canvas)
    if (!is.null(file)) {
        return(invisible(file))
    }
    picture <- grid::rasterGrob(png::readPNG(canvas$file, native = TRUE))
    grid::grid.newpage()
    grid::grid.draw(picture)
    invisible(picture)
}

#' Draw the AICOUS search and the effect of removal
#'
#' `siftPlotAicousSearch()` draws the statistic of [aicous()] against the number
#' of outliers. The others draw the results of [evaluateRemoval()] against the
#' number of genes, as Figures 1 to 3 of Kadota and others (2003) do: class
#' distinction, accuracy, and each sample's misclassification rate.
#'
#' @param x An object with the results.
#' @param key Their prefix, if the analysis had a `key.added`.
#' @param classifier `"wv"` for weighted voting, or `"knn"`.
#' @param n.samples The most samples to draw: the excluded ones, and then the
#'   most often misclassified.
#' @param file A file to write in place of drawing on the device, such as a
#'   .png, or a .pdf or .svg for vector graphics.
#' @param width,height The size in inches. By default that of the device, or 7
#'   by 5 for a file.
#' @return Invisibly, the picture as a grob, or else `file`.
#' @examples
#' study <- aicous(siftSimulate(n.genes = 300), "condition")
#' siftPlotAicousSearch(study)
#' @export
siftPlotAicousSearch <- function(x, key = "aicous", file = NULL, width = NULL,
                                 height = NULL) {
    .drawPlot("aicous_search", x, .given())
}

#' @rdname siftPlotAicousSearch
#' @export
siftPlotRemovalDistinction <- function(x, key = "removal", file = NULL,
                                       width = NULL, height = NULL) {
    .drawPlot("removal_distinction", x, .given())
}

#' @rdname siftPlotAicousSearch
#' @export
siftPlotRemovalAccuracy <- function(x, classifier = "wv", key = "removal",
                                    file = NULL, width = NULL, height = NULL) {
    .drawPlot("removal_accuracy", x, .given())
}

#' @rdname siftPlotAicousSearch
#' @export
siftPlotRemovalErrors <- function(x, classifier = "wv", n.samples = 25,
                                  key = "removal", file = NULL, width = NULL,
                                  height = NULL) {
    .drawPlot("removal_errors", x, .given())
}
