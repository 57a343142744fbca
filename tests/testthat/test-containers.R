study <- smallStudy()
counts <- assay(study)
sheet <- as.data.frame(colData(study))
reference <- both(study)
distance <- reference$aicous_distance
score <- rowData(reference)$snr_score

test_that("an ExpressionSet gets the same columns, described", {
    set <- both(smallStudy(as = "ExpressionSet"))
    expect_s4_class(set, "ExpressionSet")
    expect_true(validObject(set))
    expect_identical(set$aicous_distance, distance)
    expect_identical(fData(set)$snr_score, score)
    expect_match(varMetadata(set)["aicous_outlier", 1], "AICOUS")
    expect_named(notes(set)$samplesift$uns, c("aicous", "snr"))
    expect_output(show(set), "aicous_distance")
    expect_output(show(experimentData(set)), "samplesift")
})

test_that("matrices of every kind give the same result", {
    whole <- `storage.mode<-`(counts, "integer")
    kinds <- list(
        counts, whole, as.data.frame(counts), DelayedArray::DelayedArray(whole),
        methods::as(counts, "CsparseMatrix"),
        methods::as(counts, "TsparseMatrix")
    )
    for (values in kinds) {
        result <- both(values, samples = sheet)
        expect_identical(result$aicous_distance, distance)
        expect_identical(rowData(result)$snr_score, score)
    }
    labelled <- quietly(aicous(counts, study$condition))
    expect_identical(labelled$aicous_distance, distance)
})

test_that("a matrix that crosses in several blocks arrives whole", {
    large <- siftSimulate(n.genes = 30000, scale = "log")
    expect_gt(length(assay(large)), 2 * .valuesPerBlock)
    values <- `storage.mode<-`(round(assay(large) * 100), "integer")
    values[1, 24] <- NA
    expect_warning(
        result <- quietly(
            siftRankGenes(values, large$condition, scale = "log")
        ),
        "1 value missing"
    )
    moments <- function(group) {
        part <- values[, large$condition == group]
        list(rowMeans(part, na.rm = TRUE), rowSds(part, na.rm = TRUE))
    }
    first <- moments("control")
    second <- moments("treated")
    expected <- (first[[1]] - second[[1]]) / (first[[2]] + second[[2]])
    expect_equal(rowData(result)$snr_score, unname(expected))
})

test_that("a sheet is matched by name, and a square matrix is not turned", {
    square <- counts[1:24, ]
    result <- quietly(aicous(square, "condition",
        samples = sheet[24:1, ], scale = "log"
    ))
    expect_identical(result$condition, study$condition)
    control <- square[, study$condition == "control"]
    expect_equal(
        result$aicous_distance[1:12], unname(colSums(1 - cor(control)) / 11)
    )
    listed <- data.frame(id = rownames(sheet), sheet, row.names = NULL)[24:1, ]
    expect_identical(both(counts, samples = listed)$aicous_distance, distance)
    expect_error(both(counts, samples = sheet[-3, ]), "not for: S03")
    expect_error(both(counts, samples = listed[-22, ]), "not for: S03")
    expect_error(both(t(counts), samples = sheet), "Genes go in rows")
})

test_that("DESeq2's size factors are used, and DESeq2 still works after", {
    needs("DESeq2")
    dds <- suppressMessages(DESeq2::DESeqDataSet(reference, ~condition))
    DESeq2::sizeFactors(dds) <- rep(c(0.5, 2), 12)
    result <- both(dds)
    expect_s4_class(result, "DESeqDataSet")
    logged <- log2(DESeq2::counts(dds, normalized = TRUE) + 1)
    expected <- both(logged, samples = sheet, scale = "log")
    kept <- !is.na(rowData(result)$snr_score)
    expect_equal(
        rowData(result)$snr_score[kept], rowData(expected)$snr_score[kept]
    )

    fit <- function(x) DESeq2::DESeq(x, fitType = "mean", quiet = TRUE)
    plain <- suppressMessages(DESeq2::DESeqDataSet(study, ~condition))
    DESeq2::sizeFactors(plain) <- rep(c(0.5, 2), 12)
    fitted <- both(fit(result))
    expect_equal(DESeq2::results(fitted), DESeq2::results(fit(plain)))
})

test_that("a DGEList brings its normalisation, and an EList its scale", {
    needs("edgeR")
    dge <- edgeR::DGEList(counts, samples = sheet)
    expect_identical(both(dge)$samples$aicous_distance, distance)

    dge <- edgeR::calcNormFactors(dge)
    result <- both(dge)
    study$sizeFactor <- dge$samples$lib.size * dge$samples$norm.factors
    expect_s4_class(result, "DGEList")
    expect_identical(result$genes$snr_score, rowData(both(study))$snr_score)
    expect_identical(result$samples[names(dge$samples)], dge$samples)
    expect_identical(rownames(result$genes), rownames(counts))

    voomed <- limma::voom(dge)
    result <- both(voomed)
    expect_s4_class(result, "EList")
    expect_identical(siftResults(result[, 1:5], "snr")$scale, "log")
    expect_identical(result$weights, voomed$weights)
    expect_type(result$targets$aicous_outlier, "logical")
})

test_that("assay.type picks the assay by name or number", {
    assay(study, "logged") <- log2(counts + 1)
    expected <- both(log2(counts + 1), samples = sheet)$aicous_distance
    for (choice in list("logged", 2)) {
        result <- quietly(aicous(study, "condition", assay.type = choice))
        expect_identical(result$aicous_distance, expected)
    }
    expect_error(
        aicous(study, "condition", assay.type = "tpm"), "counts, logged"
    )
})

test_that("exclude takes a column, names, positions or a logical vector", {
    study$bad <- c(TRUE, NA, TRUE, rep(FALSE, 21))
    scores <- function(exclude) {
        result <- quietly(siftRankGenes(study, "condition", exclude = exclude))
        rowData(result)$snr_score
    }
    expected <- rowData(both(study[, -c(1, 3)]))$snr_score
    for (exclude in list("bad", c("S01", "S03"), c(1, 3), study$bad)) {
        expect_equal(scores(exclude), expected)
    }
    expect_identical(scores(rep(FALSE, 24)), score)
    expect_identical(scores(1), scores("S01"))
    expect_error(scores(c(TRUE, FALSE)), "each of the 24")
})
