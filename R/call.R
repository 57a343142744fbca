# One request to Python: R's arguments go out, and R's conditions come back.

# The Python function behind each of ours that does not follow the rule:
# get.some_name is siftSomeName, and pl.some_name is siftPlotSomeName.
.rNames <- c(
    tl.audit = "auditSamples", tl.evaluate_audit = "evaluateAudit",
    tl.aicous = "aicous", tl.mfmw = "mfmw",
    tl.evaluate_removal = "evaluateRemoval",
    tl.specific_genes = "specificGenes"
)

.rName <- function(name) {
    if (name %in% names(.rNames)) {
        return(.rNames[[name]])
    }
    words <- sub("^(tl|get|datasets)[.]", "", sub("^pl[.]", "plot_", name))
    gsub("_(.)", "\\U\\1", paste0("sift_", words), perl = TRUE)
}

# Python's advice names its own functions, arguments and slots.
.inRWords <- function(text) {
    calls <- gregexpr("\\bss[.](tl[.]|get[.]|pl[.])?[a-z_]+", text)
    regmatches(text, calls) <- lapply(regmatches(text, calls), function(found) {
        vapply(sub("^ss[.]", "", found), .rName, character(1L))
    })
    text <- sub(
        "`bulk = sc.get.aggregate.* layer=\"sum\" and",
        "scuttle::aggregateAcrossCells(), then audit the sums with", text
    )
    exported <- mget(getNamespaceExports("samplesift"), topenv())
    arguments <- unlist(lapply(exported, methods::formalArgs))
    dotted <- unique(grep(".", arguments, fixed = TRUE, value = TRUE))
    words <- c(
        stats::setNames(dotted, chartr(".", "_", dotted)),
        "in obs" = "in the sample table", "obs column" = "sample column"
    )
    for (word in names(words)) {
        unquoted <- paste0("(?<![\\w'])", word, "(?![\\w'])")
        text <- gsub(unquoted, words[[word]], text, perl = TRUE)
    }
    text
}

# The arguments that the calling function was given. Python's defaults stand
# for the rest, and a test holds those in the R signatures equal to them.
.given <- function() {
    frame <- parent.frame()
    defaults <- formals(sys.function(sys.parent()))
    names <- setdiff(names(defaults), c("x", "samples"))
    absent <- vapply(names, function(name) {
        eval(call("missing", as.name(name)), frame)
    }, logical(1L))
    required <- vapply(defaults[names], is.name, logical(1L))
    for (name in names[absent & required]) {
        .fail("The argument `", name, "` is missing, and has no default.")
    }
    lapply(stats::setNames(nm = names[!absent]), get, envir = frame)
}

.holdsPython <- function(value) {
    inherits(value, "python.builtin.object") ||
        (is.list(value) && any(vapply(value, .holdsPython, logical(1L))))
}

# The mistakes that R invites, and that Python would not understand.
.checkArguments <- function(arguments) {
    for (name in names(arguments)) {
        value <- arguments[[name]]
        if (is.factor(value) && anyDuplicated(value)) {
            .fail("`", name, "` takes a sample column's name, not its values.")
        }
        if (is.atomic(value) && anyNA(value)) {
            .fail("`", name, "` cannot be NA. Leave it out for the default.")
        }
    }
}

.callPython <- function(name, arguments, study = NULL, fetch = NULL,
                        canvas = NULL) {
    .checkArguments(arguments)
    names(arguments) <- chartr(
        ".", "_", sub("^assay.type$", "layer", as.character(names(arguments)))
    )
    native <- vapply(arguments, .holdsPython, logical(1L))
    request <- list(
        name = name, arguments = .plain(arguments[!native]),
        study = study, canvas = canvas
    )
    bridge <- .bridge()
    fetch <- reticulate::r_to_py(fetch, convert = TRUE)
    withr::local_envvar(c(character(), .childLibraryPath()))
    reply <- bridge$serve(.serialize(request), fetch, arguments[native])
    reply <- unserialize(reticulate::py_to_r(reply))
    for (text in unlist(reply$notes)) .note(.inRWords(text))
    for (text in unlist(reply$warnings)) .warn(.inRWords(text))
    if (!is.null(reply$missing)) .failForPython(reply$missing)
    if (!is.null(reply$error)) {
        .fail(.inRWords(reply$error), traceback = reply$traceback)
    }
    reply$value
}

.onStudy <- function(name, x, arguments, canvas = NULL) {
    .callPython(name, arguments, .describe(x), .fetcher(x), canvas)
}

.runTool <- function(name, x, samples, arguments) {
    if (.isBareMatrix(x)) {
        if (is.null(samples) && .areLabels(arguments$groupby, x)) {
            samples <- .labelSheet(arguments$groupby, x)
            arguments$groupby <- "group"
        }
        x <- .experimentFromMatrix(x, samples)
    } else if (!is.null(samples)) {
        .fail(
            "`samples` goes with a matrix. Add the columns to the sample ",
            "table of this ", class(x)[1L], " instead."
        )
    }
    if (!is.null(arguments$exclude)) {
        arguments$exclude <- .excludedNames(arguments$exclude, x)
    }
    # A stored table that no longer fits matters only to those who read it.
    study <- suppressWarnings(.describe(x), classes = "siftWarning")
    results <- .callPython(paste0("tl.", name), arguments, study, .fetcher(x))
    .attachResults(x, results)
}
