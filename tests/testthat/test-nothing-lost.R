test_that("all else in the object is left as it was", {
    study <- awkwardStudy()
    study$nested <- DataFrame(a = 1:12)
    study$runs <- Rle(rep(c("a", "b"), each = 6))
    study$listed <- as.list(1:12)
    study$broken <- rep("\xff", 12)
    metadata(study) <- c(metadata(study), list(mean, model = y ~ x))
    result <- quietly(siftRankGenes(aicous(study, "runs"), "condition"))
    expect_identical(withoutResults(result, study), study)
    expect_identical(
        siftResults(result, "snr")$groups, levels(study$condition)[-1]
    )
})

test_that("names may repeat or be absent", {
    study <- smallStudy()
    expected <- quietly(aicous(study, "condition"))$aicous_distance
    repeated <- list(rep(c("a", NA), 150), rep(c("s", "t"), 12))
    for (names in list(NULL, repeated)) {
        dimnames(study) <- names
        expect_no_warning(result <- quietly(aicous(study, "condition")))
        expect_identical(dimnames(result), dimnames(study))
        expect_equal(result$aicous_distance, expected)
    }
})

test_that("NA is a missing value or label on the way in, and comes back", {
    study <- smallStudy(scale = "log")
    study$condition[2] <- NA
    assay(study)[1, ] <- 5
    assay(study)[2, 1] <- NA
    result <- suppressWarnings(both(study), classes = "siftWarning")
    expect_identical(result$aicous_distance[2], NA_real_)
    expect_identical(which(is.na(rowData(result)$snr_rank)), 1L)
    expect_false(any(is.nan(rowData(result)$snr_rank)))
})

test_that("a second call replaces the first, stale fields and all", {
    study <- smallStudy(n.samples = c(6, 6, 6))
    study$halves <- rep(c("a", "b"), 9)
    three <- quietly(siftRankGenes(study, "condition"))
    expect_identical(levels(rowData(three)$snr_group), levels(study$condition))
    expect_identical(quietly(siftRankGenes(three, "condition")), three)

    two <- quietly(siftRankGenes(three, "halves"))
    expect_named(rowData(two), c("differential", "snr_score", "snr_rank"))
    expect_length(metadata(two)$samplesift$varm, 0)
    other <- quietly(siftRankGenes(two, "halves", key.added = "again"))
    expect_identical(rowData(other)$again_rank, rowData(other)$snr_rank)
})

test_that("stored tables follow the rows through subsetting and renaming", {
    study <- smallStudy(n.samples = c(6, 6, 6), scale = "log")
    scores <- function(x) {
        unname(as.matrix(siftResults(x, "snr")$varm$snr_scores))
    }
    for (names in list(rownames(study), NULL, rep("same", 300))) {
        rownames(study) <- names
        result <- quietly(siftRankGenes(study, "condition"))
        part <- result[c(9, 2, 5), ]
        expect_identical(scores(part), scores(result)[c(9, 2, 5), ])
        rownames(part) <- c("G001", "G002", "G003")
        expect_identical(scores(part), scores(result)[c(9, 2, 5), ])
    }
    rowData(part) <- NULL
    expect_warning(siftResults(part, "snr"), "no longer match")
})
