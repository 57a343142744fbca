study <- siftSimulate()
audited <- quietly(auditSamples(study, "condition"))

test_that("the audit finds the planted faults, in R's own types", {
    expect_identical(
        as.character(audited$sift_verdict), as.character(study$fault)
    )
    expect_type(audited$sift_flag, "logical")
    expect_type(audited$sift_reason, "character")
    expect_s3_class(audited$sift_action, "factor")
    expect_true(all(is.na(audited$sift_suggested[!audited$sift_flag])))
    flagged <- siftFlagged(audited)
    expect_identical(rownames(flagged), colnames(study)[audited$sift_flag])
})

test_that("the tables follow a subset, down to no flagged sample", {
    part <- audited[, rev(which(!audited$sift_flag))]
    expect_identical(nrow(siftFlagged(part)), 0L)
    checks <- siftChecks(audited)
    expected <- checks[checks$sample == colnames(part)[1], ]
    found <- siftChecks(part)[seq_len(nrow(expected)), ]
    expect_equal(found, expected, ignore_attr = "row.names")
})

test_that("design columns and gene symbols reach the audit", {
    study$sex <- rep(c("F", "M"), 12)
    study$lane <- rep(c("a", "a", "b"), 8)
    study$age <- c(NA, 31:53)
    study$donor <- rep(1:12, 2)
    male <- replace(study$sex == "M", 5, TRUE)
    symbols <- c("XIST", "RPS4Y1", "DDX3Y", "KDM5D", "EIF1AY")
    rowData(study)$SYMBOL <- replace(rownames(study), 1:5, symbols)
    assay(study)[1:5, ] <- rbind(!male, male, male, male, male) * (500 + 1:120)
    result <- suppressWarnings(classes = "siftWarning", quietly(auditSamples(
        study, "condition",
        batch = "lane", covariates = "age", subject = "donor", sex = "sex"
    )))
    expect_identical(which(result$sift_verdict == "sex_mismatch"), 5L)
    expect_identical(siftSubjects(result)$n_samples, rep(2L, 12))
})
