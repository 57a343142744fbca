# Describe a container to Python, hand over its values, and attach the results.
# Only results are written back, so nothing else in the object can change.

.valuesPerBlock <- 2^18
# The gene columns in which the audit looks for XIST and the Y genes.
.geneNameColumn <- "symbol|name|ensembl|gene_?ids?|^genes?$|description"

.namesOr <- function(names, count) {
    if (is.null(names)) names <- as.character(seq_len(count))
    replace(as.vector(names), is.na(names), "NA")
}

.axisNames <- function(x) {
    list(
        obs = .namesOr(colnames(x), ncol(x)),
        var = .namesOr(rownames(x), nrow(x))
    )
}

.assayNames <- function(assays) {
    names <- .namesOr(names(assays), length(assays))
    make.unique(replace(names, names == "", which(names == "")))
}

# The names of the fields that the records hold in one slot.
.fieldsOf <- function(records, slot) {
    fields <- lapply(records, function(record) names(record$fields[[slot]]))
    as.character(unlist(fields))
}

.describe <- function(x, whole = FALSE) {
    adapter <- .adapter(x)
    if (!length(adapter$assays)) .fail("The object has no assay. Add one.")
    store <- adapter$metadata[["samplesift"]]
    names <- .axisNames(x)
    var <- .plainColumns(adapter$var)
    if (!whole) {
        # Long annotation would take more time to send than the analysis.
        wanted <- names(var) %in% .fieldsOf(store$uns, "var") |
            grepl(.geneNameColumn, names(var), ignore.case = TRUE)
        var <- var[wanted]
    }
    uns <- c(list(), store$uns)
    if (!is.null(adapter$scale)) uns[["sift_input"]]$scale <- adapter$scale
    list(
        samples = names$obs, genes = names$var,
        assays = .assayNames(adapter$assays),
        obs = .plainColumns(adapter$obs), var = var, uns = .plain(uns),
        obsm = .plain(.alignedTables(x, "obs", adapter)),
        varm = .plain(.alignedTables(x, "var", adapter))
    )
}

# Python asks for a few samples at a time, so that R never copies a whole assay
# and one on disk stays there. Text in place of numbers is an error message.
.fetcher <- function(x) {
    assays <- .adapter(x)$assays
    function(assay, first) {
        .serialize(
            tryCatch(.block(assays[[assay]], first), error = conditionMessage)
        )
    }
}

.block <- function(values, first) {
    if (length(dim(values)) != 2L) .fail("The assay is not a matrix.")
    if (isS4(values) && methods::is(values, "sparseMatrix")) {
        for (class in c("dMatrix", "generalMatrix", "CsparseMatrix")) {
            values <- methods::as(values, class)
        }
        return(attributes(values)[c("x", "i", "p")])
    }
    last <- min(ncol(values), first + .valuesPerBlock %/% nrow(values))
    block <- as.matrix(values[, first:last, drop = FALSE])
    if (!is.numeric(block) && !is.logical(block)) {
        .fail(
            "The matrix holds values of type ", typeof(block), ", not ",
            "numbers. Move annotation to the gene or sample table."
        )
    }
    attributes(block) <- NULL
    block
}

# Replaces whatever an earlier call stored under the same prefix.
.attachResults <- function(x, results) {
    adapter <- .adapter(x)
    store <- adapter$metadata[["samplesift"]]
    if (is.null(store)) store <- list(uns = list())
    earlier <- store$uns[intersect(names(store$uns), names(results$uns))]
    store$uns[names(results$uns)] <- results$uns
    setters <- list(obs = adapter$setObs, var = adapter$setVar)
    for (slot in names(setters)) {
        columns <- as.list(results[[slot]])
        columns[setdiff(.fieldsOf(earlier, slot), names(columns))] <- list(NULL)
        if (length(columns)) {
            x <- setters[[slot]](x, columns, .descriptions(results$uns, slot))
        }
        holder <- paste0(slot, "m")
        store[[holder]][.fieldsOf(earlier, holder)] <- NULL
        store <- .storeTables(store, slot, results, .axisNames(x)[[slot]])
    }
    metadata <- adapter$metadata
    metadata[["samplesift"]] <- store
    adapter$setMetadata(x, metadata)
}

.descriptions <- function(records, slot) {
    do.call(c, lapply(unname(records), function(record) record$fields[[slot]]))
}
