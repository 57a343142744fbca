# The files named bridge-*.R also ship in the Python package, which runs them
# through rpy2. They may call one another, and other packages only with `::`.

.condition <- function(class, text, ...) {
    structure(
        list(message = text, call = NULL, ...),
        class = c(class, "condition")
    )
}

.fail <- function(..., traceback = NULL) {
    text <- paste0(...)
    stop(.condition(c("siftError", "error"), text, traceback = traceback))
}

.warn <- function(...) {
    warning(.condition(c("siftWarning", "warning"), paste0(...)))
}

.note <- function(...) {
    message(.condition(c("siftMessage", "message"), paste0(..., "\n")))
}

.listing <- function(names, most = 6L) {
    shown <- toString(utils::head(names, most))
    more <- length(names) - most
    if (more > 0L) paste(shown, "and", more, "more") else shown
}

.need <- function(package) {
    if (!requireNamespace(package, quietly = TRUE)) {
        .fail(
            "This needs the R package ", package, ". Install it with ",
            "BiocManager::install(\"", package, "\")."
        )
    }
}

# For rpy2, which would only print R's conditions.
.withConditions <- function(action, ...) {
    told <- new.env()
    told$notes <- told$warnings <- told$error <- list()
    keep <- function(kind, restart = NULL) {
        function(condition) {
            told[[kind]] <- c(told[[kind]], trimws(conditionMessage(condition)))
            if (!is.null(restart)) invokeRestart(restart)
        }
    }
    value <- withCallingHandlers(
        tryCatch(action(...), error = keep("error")),
        message = keep("notes", "muffleMessage"),
        warning = keep("warnings", "muffleWarning")
    )
    list(value, .serialize(as.list(told)))
}

# Version 2 writes compact sequences and deferred strings out in full.
.serialize <- function(value) serialize(value, NULL, xdr = FALSE, version = 2L)

.keptAttributes <- c(
    "names", "dim", "dimnames", "levels", "class", "tzone",
    "index", "index.name", "records"
)

.onlyKeptAttributes <- function(value) {
    for (name in setdiff(names(attributes(value)), .keptAttributes)) {
        attr(value, name) <- NULL
    }
    value
}

# A vector, factor or array as Python's reader takes it, or else NULL.
.plainVector <- function(value) {
    if (isS4(value) && methods::is(value, "Rle")) {
        value <- S4Vectors::decode(value)
    }
    if (inherits(value, "POSIXlt")) value <- as.POSIXct(value)
    if (inherits(value, "integer64")) value <- as.numeric(value)
    types <- c("logical", "integer", "double", "character")
    if (typeof(value) %in% types) .onlyKeptAttributes(value)
}

# The columns of a table that are simple vectors; their names may repeat.
.plainColumns <- function(table) {
    columns <- lapply(as.list(table), .plainVector)
    simple <- function(column) {
        !is.null(column) && length(column) == NROW(column)
    }
    columns[vapply(columns, simple, logical(1L))]
}

.plainTable <- function(table) {
    columns <- .plainColumns(table)
    if (length(columns) < ncol(table)) .fail("a column is not a simple vector")
    rows <- rownames(table)
    numbered <- is.null(rows) || (!isS4(table) && .row_names_info(table) < 0L)
    extra <- intersect(
        c("index", "index.name", "records"), names(attributes(table))
    )
    attributes(columns) <- c(attributes(table)[extra], list(
        names = names(columns), class = "data.frame",
        row.names = if (numbered) .set_row_names(nrow(table)) else rows
    ))
    columns
}

# Any nesting of lists, tables and vectors; anything else is an error.
.plain <- function(value) {
    if (is.null(value)) {
        return(NULL)
    }
    if (is.data.frame(value) || methods::is(value, "DataFrame")) {
        return(.plainTable(value))
    }
    if (inherits(value, "numeric_version")) value <- as.character(value)
    vector <- .plainVector(value)
    if (!is.null(vector)) {
        return(vector)
    }
    if (inherits(value, "formula")) {
        .fail(
            "Name columns in place of a formula, as in ",
            "groupby = \"condition\", batch = \"batch\"."
        )
    }
    if (!is.list(value)) .fail("Python has no ", class(value)[1L], ".")
    lapply(value, .plain)
}

# Sparse matrices come from Python as their slots.
.asMatrix <- function(value) {
    if (!inherits(value, "siftCsc")) {
        return(value)
    }
    do.call(Matrix::sparseMatrix, c(unclass(value), index1 = FALSE))
}
