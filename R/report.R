#' Write the audit as a page to send on
#'
#' One HTML file that opens offline. The results of [aicous()], [mfmw()],
#' [evaluateAudit()] and [evaluateRemoval()] are shown beside the audit's where
#' they are for the same samples, groups and values. The page holds sample
#' names, their labels and the values of a few genes, and no other sample
#' column.
#'
#' @inheritParams siftFlagged
#' @param path The file to write. An existing one is replaced only if its name
#'   ends in `.html`.
#' @param title The page's title.
#' @return `path`, invisibly.
#' @examples
#' study <- auditSamples(siftSimulate(), "condition")
#' report <- siftReport(study, tempfile(fileext = ".html"))
#' if (interactive()) browseURL(report)
#' @export
siftReport <- function(x, path, key = "sift", title = NULL) {
    arguments <- .given()
    arguments$path <- .checkedPath(path, "path")
    .onStudy("report", x, arguments)
    invisible(path)
}
