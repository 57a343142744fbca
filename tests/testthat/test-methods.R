study <- smallStudy(n.samples = 8, effect = 2)

test_that("MFMW takes names alone, and scikit-learn's own objects", {
    wrong <- colnames(study)[study$fault == "mislabeled"]
    sklearn <- reticulate::import("sklearn.feature_selection")
    for (filters in list("t", list("snr", sklearn$f_classif))) {
        result <- quietly(mfmw(study, "condition", filters, n.filtered = 10))
        expect_true(wrong %in% colnames(result)[result$mfmw_outlier])
    }
    expect_s3_class(result$mfmw_status, "factor")
    expect_identical(siftMfmwRounds(result)$n_samples[1], 16L)
})

test_that("one analysis reads another's results, also after subsetting", {
    result <- quietly(evaluateRemoval(
        aicous(study, "condition"), "condition",
        n.genes = c(10, 20), n.subsets = 20
    ))
    expect_identical(result$removal_excluded, result$aicous_outlier)
    expect_setequal(siftRemovalCurves(result)$n_genes, c(10L, 20L))
    part <- result[, 16:3]
    errors <- siftResults(part, "removal")$obsm$removal_wv_error
    expect_identical(rownames(errors), colnames(part))
    expect_equal(unname(rowMeans(errors)), part$removal_wv_error)
    expect_error(siftMfmwVotes(result), "Run mfmw first")
})
