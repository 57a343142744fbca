# R CMD INSTALL runs this in src/. It copies the Python package, and the file
# that lists its dependencies, into the installed R package.
local({
    target <- file.path(R_PACKAGE_DIR, "python")
    files <- list.files("samplesift", recursive = TRUE, full.names = TRUE)
    files <- files[!grepl("__pycache__", files, fixed = TRUE)]
    for (folder in unique(dirname(file.path(target, files)))) {
        dir.create(folder, recursive = TRUE, showWarnings = FALSE)
    }
    stopifnot(
        file.copy(files, file.path(target, files), overwrite = TRUE),
        file.copy(file.path("..", "pyproject.toml"), target, overwrite = TRUE)
    )
})
