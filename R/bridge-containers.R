# All that is known about each class of container. An adapter reads `assays`,
# `obs`, `var`, `metadata` and the `scale` that the class implies, and writes
# with `setObs`, `setVar` and `setMetadata`.

.adapter <- function(x) {
    if (isS4(x)) .need(c(attr(class(x), "package"), "methods")[1L])
    if (methods::is(x, "SummarizedExperiment")) {
        return(.experimentAdapter(x))
    }
    if (methods::is(x, "ExpressionSet")) {
        return(.expressionSetAdapter(x))
    }
    if (methods::is(x, "DGEList")) {
        return(.listAdapter(x, "counts", "samples", "counts"))
    }
    if (methods::is(x, "EList") || methods::is(x, "EListRaw")) {
        scale <- if (methods::is(x, "EList")) "log" else "linear"
        return(.listAdapter(x, "E", "targets", scale))
    }
    .fail(
        "Expected a SummarizedExperiment, an ExpressionSet, a DGEList or an ",
        "EList, not an object of class ", class(x)[1L], "."
    )
}

# NULL among the `columns` removes one; a column that exists keeps its place.
.withColumns <- function(table, columns) {
    for (name in names(columns)) table[[name]] <- columns[[name]]
    table
}

.experimentAdapter <- function(x) {
    assays <- as.list(SummarizedExperiment::assays(x, withDimnames = FALSE))
    first <- c(names(assays), "")[1L]
    list(
        assays = assays,
        obs = SummarizedExperiment::colData(x),
        var = SummarizedExperiment::rowData(x, use.names = FALSE),
        metadata = as.list(S4Vectors::metadata(x)),
        scale = if (methods::is(x, "DESeqTransform") || first == "logcounts") {
            "log"
        } else if (first == "counts") {
            "counts"
        },
        setObs = function(x, columns, descriptions) {
            table <- SummarizedExperiment::colData(x)
            table <- .describedColumns(table, columns, descriptions)
            SummarizedExperiment::`colData<-`(x, value = table)
        },
        setVar = function(x, columns, descriptions) {
            table <- SummarizedExperiment::rowData(x, use.names = FALSE)
            table <- .describedColumns(table, columns, descriptions)
            SummarizedExperiment::`rowData<-`(x, value = table)
        },
        setMetadata = function(x, value) {
            S4Vectors::`metadata<-`(x, value = value)
        }
    )
}

# Descriptions go where DESeq2 keeps its own, and it reads `type` beside them.
.describedColumns <- function(table, columns, descriptions) {
    table <- .withColumns(table, columns)
    about <- S4Vectors::mcols(table, use.names = FALSE)
    if (is.null(about)) about <- S4Vectors::make_zero_col_DFrame(ncol(table))
    ours <- match(names(descriptions), names(table))
    texts <- list(type = "samplesift", description = unlist(descriptions))
    for (name in names(texts)) {
        held <- about[[name]]
        held <- if (is.null(held)) rep("", ncol(table)) else as.character(held)
        about[[name]] <- replace(held, ours, texts[[name]])
    }
    S4Vectors::`mcols<-`(table, value = about)
}

.expressionSetAdapter <- function(x) {
    names <- union("exprs", sort(Biobase::assayDataElementNames(x)))
    list(
        assays = as.list(Biobase::assayData(x))[names],
        obs = Biobase::pData(x),
        var = Biobase::fData(x),
        metadata = Biobase::notes(x),
        setObs = function(x, ...) {
            table <- .annotatedColumns(Biobase::phenoData(x), ...)
            Biobase::`phenoData<-`(x, value = table)
        },
        setVar = function(x, ...) {
            table <- .annotatedColumns(Biobase::featureData(x), ...)
            Biobase::`featureData<-`(x, value = table)
        },
        setMetadata = function(x, value) Biobase::`notes<-`(x, value = value)
    )
}

.annotatedColumns <- function(annotated, columns, descriptions) {
    table <- .withColumns(Biobase::pData(annotated), columns)
    about <- Biobase::varMetadata(annotated)
    about <- about[match(names(table), rownames(about)), , drop = FALSE]
    rownames(about) <- names(table)
    about$labelDescription <- replace(
        as.character(about$labelDescription),
        match(names(descriptions), names(table)), unlist(descriptions)
    )
    methods::initialize(annotated, data = table, varMetadata = about)
}

# limma's and edgeR's containers are lists, and keep unknown elements.
.listAdapter <- function(x, values, samples, scale) {
    obs <- x[[samples]]
    if (any(obs[["norm.factors"]] != 1) && scale == "counts") {
        obs$sizeFactor <- obs[["lib.size"]] * obs[["norm.factors"]]
    }
    setter <- function(element, axis) {
        function(x, columns, descriptions) {
            table <- x[[element]]
            if (is.null(table)) {
                names <- dimnames(x)[[axis]]
                table <- data.frame(row.names = seq_len(dim(x)[axis]))
                if (!anyDuplicated(names) && !anyNA(names)) {
                    rownames(table) <- names
                }
            }
            x[[element]] <- .withColumns(as.data.frame(table), columns)
            x
        }
    }
    list(
        assays = stats::setNames(list(x[[values]]), values),
        obs = as.data.frame(obs),
        var = as.data.frame(x[["genes"]]),
        metadata = list(samplesift = x[["samplesift"]]),
        scale = scale,
        setObs = setter(samples, 2L),
        setVar = setter("genes", 1L),
        setMetadata = function(x, value) {
            x[["samplesift"]] <- value[["samplesift"]]
            x
        }
    )
}
