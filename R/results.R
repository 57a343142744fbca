#' Read all that one analysis stored
#'
#' @param x An object that an analysis returned.
#' @param key The prefix of the analysis: `"sift"` for the audit, `"aicous"`,
#'   `"mfmw"` and so on, or the `key.added` that it was given.
#' @return A list with the parameters, notes and version, the description of
#'   each column in `fields`, and the analysis's own tables. `obsm` and `varm`
#'   hold its tables with a row for each sample or gene; their rows follow `x`,
#'   also after it is subset or reordered.
#' @examples
#' study <- aicous(siftSimulate(n.genes = 300), "condition")
#' head(siftResults(study, "aicous")$search)
#' @export
siftResults <- function(x, key = "sift") {
    adapter <- .adapter(x)
    records <- adapter$metadata[["samplesift"]]$uns
    keys <- setdiff(names(records), "sift_input")
    if (length(key) != 1L || !key %in% keys) {
        .fail(
            "There are no results under '", toString(key), "'. ",
            if (length(keys)) "Choose from: " else "Run an analysis first",
            .listing(keys), "."
        )
    }
    record <- records[[as.character(key)]]
    for (slot in c("obs", "var")) {
        holder <- paste0(slot, "m")
        tables <- .alignedTables(x, slot, adapter)
        record[[holder]] <- tables[
            intersect(names(tables), names(record$fields[[holder]]))
        ]
    }
    record
}
