study <- smallStudy()

test_that("notes, warnings and errors are R conditions", {
    notes <- capture_messages(aicous(study, "condition"))
    expect_match(notes[1], "taken to be counts")
    study$condition[1] <- NA
    expect_warning(
        quietly(aicous(study, "condition")), "No label.*S01",
        class = "siftWarning"
    )
    error <- expect_error(aicous(study, "tissue"), class = "siftError")
    expect_match(conditionMessage(error), "^There is no sample column 'tissue'")
    expect_match(conditionMessage(error), "Choose from: condition")
    expect_null(error$traceback)
})

test_that("advice is given in R's names", {
    expect_error(aicous(study, "condition", key.added = "a/b"), "^key.added")
    expect_error(aicous(study, "n_genes"), "column 'n_genes'")
    cells <- matrix(seq_len(240000) %% 7 == 0, 1200) * seq_len(1200) %% 5
    expect_error(
        quietly(auditSamples(cells)), "aggregateAcrossCells.*allow[.]cells"
    )
})

test_that("bad input is refused with its cause", {
    refuses <- function(code, cause) {
        expect_error(quietly(code), cause, class = "siftError")
    }
    refuses(aicous(list(), "condition"), "not an object of class list")
    refuses(aicous(NULL, "condition"), "class NULL")
    refuses(aicous(study), "`groupby` is missing")
    refuses(aicous(study, study$condition), "not its values")
    refuses(aicous(study, ~condition), "formula")
    refuses(aicous(study, "condition", metric = "r"), "metric must be one of")
    refuses(aicous(study, "condition", assay.type = NA), "cannot be NA")
    refuses(aicous(study, "condition", samples = data.frame()), "a matrix")
    refuses(aicous(study[0, ], "condition"), "empty")
    refuses(aicous(study[, 0], "condition"), "empty")
    refuses(aicous(SummarizedExperiment(), NULL), "no assay")
    refuses(aicous(matrix("a", 4, 4), NULL), "type character")
    refuses(aicous(data.frame(gene = "a", s = 1), NULL), "not numbers: gene")
    refuses(siftResults(study), "Run an analysis first")
    assay(study)[1, 1] <- -Inf
    refuses(aicous(study, "condition"), "infinite values, in samples S01")
})

test_that("R's random numbers and environment are left alone", {
    withr::local_seed(1)
    before <- list(.Random.seed, Sys.getenv())
    quietly(aicous(smallStudy(), "condition"))
    expect_identical(list(.Random.seed, Sys.getenv()), before)
})
