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

#' The tables of AICOUS, MFMW and the effect of removal
#'
#' @param x An object that [aicous()], [evaluateRemoval()] or [mfmw()] returned.
#' @param key The prefix of the results, if the analysis had a `key.added`.
#' @return A data frame.
#'
#' * `siftAicousSearch()`: the statistic `u` for each `group` and `n_outliers`.
#' * `siftRemovalCurves()`: each `measure` for each `n_genes`, on `all` samples,
#'   on the `kept` ones and on random subsets.
#' * `siftMfmwRounds()`: each round's votes, accuracy and removed samples. Only
#'   the first round's accuracy is fair to new samples.
#' * `siftMfmwVotes()`: the group that each wrapper named, by round and sample.
#' * `siftMfmwGenes()`: how many folds chose each gene in each round.
#' * `siftMfmwCheck()`: accuracy on the final genes, as labelled and with the
#'   outliers relabelled. Both are optimistic.
#' @examples
#' study <- aicous(siftSimulate(6, 300), "condition")
#' siftAicousSearch(study)
#' @export
siftAicousSearch <- function(x, key = "aicous") {
    .onStudy("get.aicous_search", x, .given())
}

#' @rdname siftAicousSearch
#' @export
siftRemovalCurves <- function(x, key = "removal") {
    .onStudy("get.removal_curves", x, .given())
}

#' @rdname siftAicousSearch
#' @export
siftMfmwRounds <- function(x, key = "mfmw") {
    .onStudy("get.mfmw_rounds", x, .given())
}

#' @rdname siftAicousSearch
#' @export
siftMfmwVotes <- function(x, key = "mfmw") {
    .onStudy("get.mfmw_votes", x, .given())
}

#' @rdname siftAicousSearch
#' @export
siftMfmwGenes <- function(x, key = "mfmw") {
    .onStudy("get.mfmw_genes", x, .given())
}

#' @rdname siftAicousSearch
#' @export
siftMfmwCheck <- function(x, key = "mfmw") {
    .onStudy("get.mfmw_check", x, .given())
}
