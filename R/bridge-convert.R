# Whole studies. What only R has a place for waits in uns["r"] for the way back.

.rangeColumns <- c("seqnames", "start", "end", "strand")
.miameSlots <- c(
    "name", "lab", "contact", "title", "abstract", "url", "pubMedIds"
)

.describeWhole <- function(x) {
    adapter <- .adapter(x)
    study <- .describe(x, whole = TRUE)
    metadata <- adapter$metadata
    names(metadata) <- .assayNames(metadata)
    lost <- c(
        setdiff(names(adapter$obs), names(study$obs)),
        setdiff(names(adapter$var), names(study$var))
    )
    for (name in setdiff(names(metadata), "samplesift")) {
        value <- tryCatch(.plain(metadata[[name]]), error = function(e) NULL)
        if (is.null(value) || name %in% c("r", names(study$uns))) {
            lost <- c(lost, name)
        } else {
            study$uns[[name]] <- value
        }
    }
    study$uns[["r"]] <- list(assay = study$assays[1L])
    if (methods::is(x, "ExpressionSet")) {
        miame <- attributes(Biobase::experimentData(x))[.miameSlots]
        study$uns[["r"]]$experiment <- miame
        study$uns[["r"]]$annotation <- Biobase::annotation(x)
        study$uns[["r"]]$descriptions <- list(
            obs = .labelDescriptions(Biobase::phenoData(x)),
            var = .labelDescriptions(Biobase::featureData(x))
        )
    } else if (methods::is(x, "RangedSummarizedExperiment")) {
        ranges <- SummarizedExperiment::rowRanges(x)
        if (methods::is(ranges, "GRanges")) {
            study <- .withRanges(study, ranges)
        } else if (any(S4Vectors::elementNROWS(ranges) > 0L)) {
            lost <- c(lost, "rowRanges")
        }
    }
    if (length(lost)) {
        .warn("Left out, having no place in an AnnData: ", .listing(lost), ".")
    }
    study
}

.labelDescriptions <- function(annotated) {
    about <- Biobase::varMetadata(annotated)
    texts <- as.character(about$labelDescription)
    as.list(stats::setNames(texts, rownames(about))[!is.na(texts)])
}

.withRanges <- function(study, ranges) {
    table <- BiocGenerics::as.data.frame(unname(GenomicRanges::granges(ranges)))
    study$var <- c(.plainColumns(table[.rangeColumns]), study$var)
    sequences <- BiocGenerics::as.data.frame(GenomicRanges::seqinfo(ranges))
    sequences$genome <- factor(sequences$genome) # h5ad has no NA for text
    study$uns[["r"]]$seqinfo <- .plain(sequences)
    study
}

.build <- function(study, class) {
    if (!length(study$assays)) .fail("The study has no matrix. Give it an X.")
    isRecord <- vapply(study$uns, function(value) {
        is.list(value) && all(c("tool", "fields") %in% names(value))
    }, logical(1L))
    isOurs <- isRecord | names(study$uns) == "sift_input"
    names <- list(as.character(study$genes), as.character(study$samples))
    study$assays <- lapply(study$assays, function(values) {
        `dimnames<-`(.asMatrix(values), names)
    })
    x <- switch(class,
        SummarizedExperiment = .buildExperiment(study, study$uns[["r"]]),
        ExpressionSet = .buildExpressionSet(study, study$uns[["r"]], names)
    )
    x <- .adapter(x)$setMetadata(x, study$uns[!isOurs & names(isOurs) != "r"])
    if (!any(isOurs) && !length(study$obsm) && !length(study$varm)) {
        return(x)
    }
    records <- study$uns[isRecord]
    for (slot in c("obs", "var")) {
        kept <- intersect(.fieldsOf(records, slot), names(study[[slot]]))
        study[[slot]] <- study[[slot]][kept]
    }
    study$uns <- study$uns[isOurs]
    .attachResults(x, study)
}

.buildExperiment <- function(study, extra) {
    .need("SummarizedExperiment")
    table <- function(frame) S4Vectors::DataFrame(frame, check.names = FALSE)
    rows <- list(rowData = table(study$var))
    if (!is.null(extra$seqinfo) && all(.rangeColumns %in% names(study$var))) {
        ranges <- GenomicRanges::makeGRangesFromDataFrame(
            study$var[.rangeColumns],
            seqinfo = .seqinfo(extra$seqinfo)
        )
        others <- study$var[!names(study$var) %in% .rangeColumns]
        ranges <- S4Vectors::`mcols<-`(ranges, value = table(others))
        rows <- list(rowRanges = ranges)
    }
    do.call(
        SummarizedExperiment::SummarizedExperiment,
        c(list(study$assays, colData = table(study$obs)), rows)
    )
}

.seqinfo <- function(table) {
    empty <- GenomicRanges::seqinfo(GenomicRanges::GRanges())
    # The constructor has moved between packages; it is beside its class.
    create <- getExportedValue(attr(class(empty), "package"), "Seqinfo")
    create(
        rownames(table), as.integer(table$seqlengths),
        as.logical(table$isCircular), as.character(table$genome)
    )
}

.buildExpressionSet <- function(study, extra, names) {
    .need("Biobase")
    repeated <- unlist(lapply(names, function(axis) axis[duplicated(axis)]))
    if (length(repeated)) {
        .fail(
            "An ExpressionSet needs distinct names, and these repeat: ",
            .listing(unique(repeated)), ". Make them unique, or convert to a ",
            "SummarizedExperiment."
        )
    }
    assays <- lapply(study$assays, as.matrix)
    names(assays) <- make.unique(c("exprs", names(assays)[-1L]))
    table <- function(slot, rows) {
        columns <- study[[slot]]
        names(columns) <- make.unique(names(columns))
        texts <- c(character(), unlist(extra$descriptions[[slot]]))
        Biobase::AnnotatedDataFrame(`rownames<-`(columns, rows), data.frame(
            labelDescription = unname(texts[names(columns)]),
            row.names = names(columns)
        ))
    }
    Biobase::ExpressionSet(
        do.call(Biobase::assayDataNew, assays),
        phenoData = table("obs", names[[2L]]),
        featureData = table("var", names[[1L]]),
        experimentData = do.call(Biobase::MIAME, as.list(extra$experiment)),
        annotation = as.character(extra$annotation)
    )
}
