study <- smallStudy()
assay(study, "raw") <- assay(study)
assay(study, "counts")[] <- NA
for (analysis in list(auditSamples, aicous, evaluateAudit, evaluateRemoval)) {
    study <- quietly(analysis(study, "condition", assay.type = "raw"))
}

test_that("every picture is drawn at the device's size, from the right assay", {
    withr::local_pdf(NULL, width = 5, height = 4)
    plots <- grep("^siftPlot", getNamespaceExports("samplesift"), value = TRUE)
    for (name in plots) {
        picture <- get(name)(study)
        expect_identical(dim(picture$raster), c(800L, 1000L), label = name)
        expect_gt(length(unique(as.vector(picture$raster))), 10)
    }
})

test_that("a picture goes to a file, and a failed one replaces nothing", {
    file <- withr::local_tempfile(fileext = ".svg")
    expect_identical(siftPlotDamageSigns(study, "S07", file = file), file)
    drawn <- readLines(file)
    expect_match(drawn, "S07", all = FALSE)
    expect_error(siftPlotDamageSigns(study, "S99", file = file), "S99")
    expect_identical(readLines(file), drawn)
    expect_error(siftPlotSampleMap(study, file = "map.txt"), "picture format")
    expect_error(siftPlotSampleMap(study, file = file, width = 900), "inches")
    expect_error(
        siftPlotSampleMap(study, file = file.path(file, "a.png")),
        "Cannot write"
    )
})

test_that("the report has the flagged samples and the other analyses", {
    withr::local_dir(withr::local_tempdir())
    path <- quietly(siftReport(study, "report.html", title = "Caf\u00e9 study"))
    page <- readLines(path, warn = FALSE, encoding = "UTF-8")
    flagged <- colnames(study)[study$sift_flag]
    expect_gt(length(flagged), 0)
    for (text in c("Caf\u00e9 study", "AICOUS", flagged)) {
        expect_match(page, text, fixed = TRUE, all = FALSE)
    }
    expect_error(siftReport(study), "`path` is missing")
    expect_error(siftReport(smallStudy(), path), "Run auditSamples first")
})
