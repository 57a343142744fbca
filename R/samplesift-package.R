#' @details
#' [auditSamples()] is the main job, [siftFlagged()] lists what it found, and
#' [siftReport()] writes a page to send on.
#'
#' @section Containers:
#' Every analysis returns its input with more columns, and changes nothing else.
#' A second call replaces the columns of the first, unless `key.added` differs.
#'
#' | `x` | sample columns | gene columns | the list `samplesift` |
#' | --- | --- | --- | --- |
#' | SummarizedExperiment | `colData` | `rowData` | `metadata` |
#' | ExpressionSet | `pData` | `fData` | `notes` |
#' | DGEList | `$samples` | `$genes` | `$samplesift` |
#' | EList | `$targets` | `$genes` | `$samplesift` |
#'
#' A matrix comes back as a SummarizedExperiment. [siftResults()] reads the
#' list. Size factors come from a sample column `sizeFactor`, as DESeq2 writes
#' it, or from the normalisation factors of a DGEList.
#'
#' @section Conditions:
#' Errors have class `siftError`, warnings `siftWarning`, and notes on what was
#' assumed `siftMessage`.
#' @keywords internal
"_PACKAGE"
