# Tables with a row for each sample (obsm) or gene (varm) live in the metadata,
# which R does not subset. Each has an anchor: the names and the result columns
# that its rows had. Those do move with the rows, and so say where each went.

.storeTables <- function(store, slot, results, names) {
    holder <- paste0(slot, "m")
    tables <- c(list(), store[[holder]])
    anchors <- c(list(), store$anchors[[holder]])
    for (name in names(results[[holder]])) {
        table <- .asMatrix(results[[holder]][[name]])
        rownames(table) <- make.unique(names)
        owner <- Filter(
            function(record) name %in% names(record$fields[[holder]]),
            results$uns
        )
        fields <- intersect(.fieldsOf(owner, slot), names(results[[slot]]))
        tables[[name]] <- table
        anchors[[name]] <- list(
            names = names, fields = as.list(results[[slot]])[fields]
        )
    }
    store[[holder]] <- tables
    store$anchors[[holder]] <- anchors[names(tables)]
    store
}

# The stored row of each present one, or NULL where that cannot be told.
.storedRows <- function(anchor, names, columns, named) {
    fields <- columns[names(anchor$fields)]
    if (identical(anchor, list(names = names, fields = fields))) {
        return(seq_along(names))
    }
    clues <- list(list(anchor$fields, fields))
    if (named) {
        clues <- c(clues, list(
            list(c(anchor$fields, anchor["names"]), c(fields, list(names))),
            list(anchor["names"], list(names))
        ))
    }
    for (clue in clues) {
        keys <- lapply(clue, function(parts) do.call(paste, unname(parts)))
        rows <- match(keys[[2L]], keys[[1L]])
        found <- length(rows) == length(names) && !anyNA(rows)
        if (found && !anyDuplicated(keys[[1L]])) {
            return(rows)
        }
    }
    NULL
}

.alignedTables <- function(x, slot, adapter = .adapter(x)) {
    holder <- paste0(slot, "m")
    store <- adapter$metadata[["samplesift"]]
    names <- .axisNames(x)[[slot]]
    named <- !is.null(if (slot == "obs") colnames(x) else rownames(x))
    tables <- list()
    for (name in names(store[[holder]])) {
        anchor <- store$anchors[[holder]][[name]]
        rows <- .storedRows(anchor, names, as.list(adapter[[slot]]), named)
        if (is.null(rows)) {
            .warn(
                "The rows of the stored table '", name, "' no longer match ",
                "the object, so it is left out. Run that analysis again."
            )
            next
        }
        table <- store[[holder]][[name]][rows, , drop = FALSE]
        rownames(table) <- make.unique(names)
        tables[[name]] <- if (isS4(table)) as.matrix(table) else table
    }
    tables
}
