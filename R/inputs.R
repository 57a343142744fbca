# The forms of input that only R has: a bare matrix, and subscripts.

.isBareMatrix <- function(x) {
    is.matrix(x) || is.data.frame(x) ||
        methods::is(x, "Matrix") || methods::is(x, "Array")
}

.areLabels <- function(groupby, x) {
    is.atomic(groupby) && length(groupby) == ncol(x) && length(groupby) > 1L
}

.labelSheet <- function(labels, x) {
    sheet <- S4Vectors::DataFrame(group = unname(labels))
    named <- !is.null(names(labels))
    rownames(sheet) <- if (named) names(labels) else colnames(x)
    sheet
}

.experimentFromMatrix <- function(x, samples) {
    if (is.data.frame(x)) {
        text <- names(x)[!vapply(x, is.numeric, logical(1L))]
        if (length(text)) {
            .fail(
                "These columns of `x` are not numbers: ", .listing(text),
                ". Make gene names the row names, and drop other annotation."
            )
        }
        x <- as.matrix(x)
    }
    experiment <- SummarizedExperiment::SummarizedExperiment(list(x))
    if (is.null(samples)) {
        return(experiment)
    }
    if (!is.data.frame(samples) && !methods::is(samples, "DataFrame")) {
        .fail("`samples` must be a data frame with a row for each sample.")
    }
    sheet <- S4Vectors::DataFrame(samples, check.names = FALSE)
    sheet <- sheet[.sheetRows(sheet, colnames(x), dim(x)), , drop = FALSE]
    if (!is.null(colnames(x))) rownames(sheet) <- colnames(x)
    SummarizedExperiment::`colData<-`(experiment, value = sheet)
}

# The row of the sheet for each of the names, or NULL if it names no samples.
.rowsByName <- function(sheet, names) {
    candidates <- lapply(
        c(list(rownames(sheet)), .plainColumns(sheet)), as.character
    )
    if (any(vapply(candidates, identical, logical(1L), names))) {
        return(seq_along(names))
    }
    unmatched <- lapply(candidates, function(ids) {
        names[!names %in% setdiff(ids, ids[duplicated(ids)])]
    })
    best <- which.min(lengths(unmatched))
    if (!length(unmatched[[best]])) {
        return(match(names, candidates[[best]]))
    }
    named <- vapply(candidates, function(ids) mean(names %in% ids), numeric(1L))
    if (!is.null(rownames(sheet)) || any(named > 0.5)) {
        .fail(
            "`samples` needs exactly one row for each column of `x`, and has ",
            "not for: ", .listing(unmatched[[best]]), ". Genes go in rows, ",
            "and samples in columns."
        )
    }
    NULL
}

# Position counts only where the sheet or the matrix does not name its samples.
.sheetRows <- function(sheet, names, shape) {
    rows <- if (length(names)) .rowsByName(sheet, names)
    if (!is.null(rows)) {
        return(rows)
    }
    if (nrow(sheet) != shape[2L]) {
        .fail(
            "`samples` has ", nrow(sheet), " rows and `x` has ", shape[2L],
            " columns. Genes go in rows, and samples in columns."
        )
    }
    if (!is.null(names)) {
        .note("`samples` names no sample, so its rows were taken in order.")
    }
    seq_len(shape[2L])
}

# Python takes a column's name or sample names; R users also have subscripts.
.excludedNames <- function(exclude, x) {
    if (!is.logical(exclude) && !is.numeric(exclude)) {
        return(as.character(exclude))
    }
    names <- .axisNames(x)$obs
    if (is.logical(exclude) && length(exclude) == length(names)) {
        exclude <- which(exclude)
    }
    if (is.logical(exclude) || !all(exclude %in% seq_along(names))) {
        .fail(
            "`exclude` needs TRUE or FALSE for each of the ", length(names),
            " samples, their positions or their names."
        )
    }
    if (any(names[exclude] %in% names[-exclude])) {
        .fail(
            "Some excluded samples share a name with others. Make the names ",
            "unique, or give `exclude` the name of a logical sample column."
        )
    }
    I(names[exclude])
}
