# Find, prepare and start Python. Nothing here runs before the first analysis,
# except that a current reticulate is told what it will have to provide.

.session <- new.env(parent = emptyenv())

.onLoad <- function(libname, pkgname) {
    if (.reticulateProvides()) {
        project <- .project()
        getExportedValue("reticulate", "py_require")(
            project$dependencies,
            python_version = project[["requires-python"]]
        )
    }
}

.reticulateProvides <- function() {
    utils::packageVersion("reticulate") >= "1.41"
}

# The installed package has both under python/; pkgload sees the checkout.
.pythonSources <- function() {
    root <- getNamespaceInfo("samplesift", "path")
    installed <- file.path(root, "python")
    if (dir.exists(installed)) {
        return(list(code = installed, project = installed))
    }
    list(code = file.path(root, "src"), project = root)
}

.project <- function() {
    file <- file.path(.pythonSources()$project, "pyproject.toml")
    RcppTOML::parseTOML(file, escape = FALSE)$project
}

.ownPython <- function() {
    folder <- file.path(tools::R_user_dir("samplesift", "cache"), "venv")
    windows <- .Platform$OS.type == "windows"
    file.path(folder, if (windows) "Scripts/python.exe" else "bin/python")
}

# Debian's R puts the system's libraries first for every child process, so any
# other Python would load the system's libpython. They are searched last anyway.
.childLibraryPath <- function() {
    folders <- strsplit(Sys.getenv("LD_LIBRARY_PATH"), ":", fixed = TRUE)[[1L]]
    own <- grep("^/usr/lib(64|/[^/]+-linux-[^/]+)?/?$", folders, invert = TRUE)
    if (length(own) < length(folders)) {
        c(LD_LIBRARY_PATH = paste(folders[own], collapse = ":"))
    }
}

.pythonRuns <- function(python, code) {
    nzchar(python) && file.exists(python) &&
        system2(python, c("-c", shQuote(code)), FALSE, FALSE) == 0L
}

.isRecentPython <- function(python) {
    oldest <- chartr(".", ",", sub(">=", "", .project()[["requires-python"]]))
    .pythonRuns(
        python, sprintf("import sys; sys.exit(sys.version_info < (%s))", oldest)
    )
}

.failForPython <- function(cause) {
    advice <- if (nzchar(Sys.getenv("RETICULATE_PYTHON"))) {
        "Install them there, or unset RETICULATE_PYTHON and run siftInstall()."
    } else if (reticulate::py_available()) {
        "Run siftInstall() once, then restart R."
    } else {
        "Run siftInstall() once."
    }
    project <- .project()
    .fail(
        cause, "\nsamplesift needs Python ", project[["requires-python"]],
        " with ", toString(project$dependencies), ".\n", advice
    )
}

.startPython <- function() {
    # A fallback yields to RETICULATE_PYTHON and to reticulate::use_python().
    own <- .ownPython()
    fallback <- Sys.getenv("RETICULATE_PYTHON_FALLBACK")
    withr::local_envvar(c(
        RETICULATE_MINICONDA_ENABLED = "FALSE", .childLibraryPath(),
        RETICULATE_PYTHON_FALLBACK = if (file.exists(own) && fallback == "") own
    ))
    # reticulate takes any pyproject.toml, ours included, for Poetry's.
    project <- if (file.exists("pyproject.toml")) readLines("pyproject.toml")
    if (length(project) && !any(grepl("poetry", project, fixed = TRUE))) {
        withr::local_options(reticulate.poetry.project = tempdir())
    }
    if (!.reticulateProvides() && !reticulate::py_available()) {
        # R binds to one Python for good, so look before starting the wrong one.
        python <- as.character(reticulate::py_discover_config()$python)[1L]
        probe <- "import importlib.util as u; assert u.find_spec('anndata')"
        if (!.pythonRuns(python, probe)) {
            stop("No Python with the packages was found.", call. = FALSE)
        }
    }
    sys <- reticulate::import("sys", convert = FALSE)
    sys$path$insert(0L, .pythonSources()$code)
    reticulate::import("samplesift.r._serve", convert = FALSE)
}

.bridge <- function() {
    if (is.null(.session$bridge)) {
        bridge <- tryCatch(.startPython(), error = function(error) {
            .failForPython(trimws(conditionMessage(error)))
        })
        theirs <- as.character(bridge$samplesift$`__version__`)
        ours <- getNamespaceVersion("samplesift")[[1L]]
        if (theirs != ours) {
            .fail(
                "Python has already loaded samplesift ", theirs, ", and this ",
                "is ", ours, ". Restart R, and call siftPython() to import it."
            )
        }
        .session$bridge <- bridge
    }
    .session$bridge
}

#' Set up and reach the Python behind samplesift
#'
#' samplesift carries its own Python code, and needs a Python with a few
#' scientific libraries to run it. With reticulate 1.41 or later they are
#' fetched on first use, and there is nothing to set up. With an older
#' reticulate, or before going offline, call `siftInstall()` once.
#'
#' `siftInstall()` builds a virtualenv in
#' `tools::R_user_dir("samplesift", "cache")`, or brings it up to date. Later
#' sessions find it by themselves. A Python chosen with `RETICULATE_PYTHON` or
#' [reticulate::use_python()] always comes first.
#'
#' @param python The Python to build the virtualenv from. By default, the first
#'   on the `PATH` that is recent enough.
#' @return `siftInstall()` returns the path of the virtualenv's Python,
#'   invisibly. `siftPython()` starts Python and returns the `samplesift`
#'   module, for use with reticulate.
#' @examples
#' if (interactive()) siftInstall()
#' siftPython()$`__version__`
#' @export
siftInstall <- function(python = NULL) {
    withr::local_envvar(c(PIP_USER = "0", .childLibraryPath()))
    own <- .ownPython()
    folder <- dirname(dirname(own))
    project <- .project()
    fresh <- !is.null(python) || !.isRecentPython(own)
    if (fresh) {
        if (is.null(python)) {
            python <- c("python3", "python", paste0("python3.", 20:11))
        }
        python <- Find(.isRecentPython, Sys.which(path.expand(python)))
        if (is.null(python)) {
            .fail(
                "No Python ", project[["requires-python"]], " was found. ",
                "Install one, and give its path as `python`."
            )
        }
        .note("Building a virtualenv in ", folder, " from ", python, ".")
    }
    run <- function(program, ...) system2(program, shQuote(c(...))) == 0L
    built <- !fresh || run(python, "-m", "venv", "--clear", folder)
    install <- c("-m", "pip", "install", "--quiet", project$dependencies)
    if (!built || !run(own, install)) {
        if (fresh) unlink(folder, recursive = TRUE)
        .fail(
            "The virtualenv could not be built; the lines above say why. It ",
            "needs the network and, on Debian or Ubuntu, python3-venv."
        )
    }
    invisible(own)
}

#' @rdname siftInstall
#' @export
siftPython <- function() {
    .bridge()
    reticulate::import("samplesift")
}
