#' Find the samples that should not be trusted
#'
#' Checks every sample for damage, a wrong label, mixing, duplication and, where
#' the columns are named, a wrong sex or subject. Says why it doubts each, and
#' ranks the genes with and without the flagged samples.
#'
#' Evidence that rests on the labels alone never says `drop`. A non-responder
#' looks just like a swap, and removing samples for disagreeing with their label
#' inflates the very difference under test.
#'
#' @inheritParams siftRankGenes
#' @param groupby The name of the sample column with the labels to check,
#'   several names, or `NULL` to check quality alone. Numbers and ordered
#'   factors are ordered levels. With a matrix and no `samples`, the labels
#'   themselves.
#' @param batch Sample columns of categories whose effects are no fault.
#' @param covariates Sample columns of numbers or categories whose effects are
#'   no fault.
#' @param subject The column that says which samples come from one person or
#'   animal.
#' @param within For pseudobulk, the column of strata such as cell types. Each
#'   is audited on its own genes.
#' @param sex The column with the stated sex, to set against XIST and Y genes.
#' @param alpha The chance that a study with no fault gets any flag at all.
#' @param allow.cells Audit a matrix although it looks like single cells.
#' @return `x` with these sample columns:
#'
#' * `sift_flag`: the sample failed a check.
#' * `sift_verdict`: the first that it failed of `duplicate`, `sex_mismatch`,
#'   `subject_mismatch`, `outlier`, `mixture` and `mislabeled`, or else `ok`.
#' * `sift_action`: `keep`, `verify` or `drop`.
#' * `sift_reason`: one sentence, with the numbers behind it.
#' * `sift_outlier_score`: the strongest sign of damage, as a robust z-score.
#' * `sift_label_score`: the probability that the label is wrong.
#' * `sift_suggested`, `sift_partner`: the label that fits, and the twin or the
#'   other half of a swap.
#' * `sift_weight`: precision against similar samples, for limma's `weights`.
#'   After `voom()`, multiply: `weights = t(t(v$weights) * sift_weight)`.
#'
#' The gene columns `sift_gene_score` and `sift_gene_rank` are signal to noise
#' without the flagged samples; those ending in `_all` are with them.
#' @seealso [siftFlagged()] for tables, and [siftReport()] for a page.
#' @examples
#' study <- auditSamples(siftSimulate(), "condition")
#' table(study$fault, study$sift_action)
#' @export
auditSamples <- function(x, groupby = NULL, batch = NULL, covariates = NULL,
                         subject = NULL, within = NULL, sex = NULL,
                         exclude = NULL, alpha = 0.05, allow.cells = FALSE,
                         samples = NULL, assay.type = NULL, scale = "auto",
                         key.added = NULL) {
    .runTool("audit", x, samples, .given())
}

#' The tables of the audit
#'
#' @param x An object that [auditSamples()] returned.
#' @param key The prefix of the results, if the audit had a `key.added`.
#' @param n.genes How many of the best genes to compare.
#' @return A data frame.
#'
#' * `siftFlagged()`: each flagged sample's verdict, action, reason and scores.
#' * `siftChecks()`: every check's result for every sample (`pass`, `fail` or
#'   `not assessed`), with its figures.
#' * `siftUnassessed()`: the checks that could not be made, and why.
#' * `siftSubjects()`: the evidence by subject, if the audit had a `subject`.
#' * `siftTopGenes()`: the top genes with and without the flagged samples. This
#'   is a sensitivity analysis, not a corrected result.
#' @examples
#' study <- auditSamples(siftSimulate(), "condition")
#' siftFlagged(study)[c("verdict", "action", "suggested")]
#' siftUnassessed(study)
#' @export
siftFlagged <- function(x, key = "sift") {
    .onStudy("get.flagged", x, .given())
}

#' @rdname siftFlagged
#' @export
siftChecks <- function(x, key = "sift") {
    .onStudy("get.checks", x, .given())
}

#' @rdname siftFlagged
#' @export
siftUnassessed <- function(x, key = "sift") {
    .onStudy("get.unassessed", x, .given())
}

#' @rdname siftFlagged
#' @export
siftSubjects <- function(x, key = "sift") {
    .onStudy("get.subjects", x, .given())
}

#' @rdname siftFlagged
#' @export
siftTopGenes <- function(x, n.genes = 50, key = "sift") {
    .onStudy("get.top_genes", x, .given())
}

#' Measure what leaving out the audit's flags does to classification
#'
#' Nested cross-validation: in each fold the audit and the classifier see only
#' the training samples, and every test sample counts against its given label,
#' flagged or not.
#'
#' @inheritParams auditSamples
#' @param n.folds The number of outer folds. A subject stays in one fold.
#' @param key The prefix of the results, if there was a `key.added`.
#' @return `evaluateAudit()` returns `x` with the group predicted for each
#'   sample from each choice of training samples, in `nested_all`,
#'   `nested_undropped` and `nested_unflagged`. `siftAuditAccuracy()` returns
#'   their accuracies as a data frame.
#' @examples
#' study <- evaluateAudit(siftSimulate(n.genes = 300), "condition", n.folds = 3)
#' siftAuditAccuracy(study)
#' @export
evaluateAudit <- function(x, groupby, batch = NULL, covariates = NULL,
                          subject = NULL, sex = NULL, exclude = NULL,
                          alpha = 0.05, n.folds = 5, samples = NULL,
                          assay.type = NULL, scale = "auto", key.added = NULL) {
    .runTool("evaluate_audit", x, samples, .given())
}

#' @rdname evaluateAudit
#' @export
siftAuditAccuracy <- function(x, key = "nested") {
    .onStudy("get.audit_accuracy", x, .given())
}
