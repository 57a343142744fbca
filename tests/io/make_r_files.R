# Writes the R objects that test_r_files.py reads, into the working directory.
suppressPackageStartupMessages({
    library(Biobase)
    library(DESeq2)
    loadNamespace("limma")
})

counts <- matrix(1:24, 6, dimnames = list(paste0("g", 1:6), paste0("s", 1:4)))
samples <- data.frame(
    group = factor(c("wt", "ko", NA, "wt"), c("wt", "ko", "unused")),
    stage = ordered(c("late", "early", "late", "early"), c("late", "early")),
    age = c(30L, NA, 41L, 52L),
    dose = c(0.5, NA, 1, 2),
    smoker = c(TRUE, NA, FALSE, TRUE),
    site = c("Z\u00fcrich", NA, "NA", iconv("Malm\u00f6", "UTF-8", "latin1")),
    code = as.character(c(7L, NA, 9L, 10L)),
    day = as.Date(c("2020-01-31", NA, "2021-02-01", "2021-02-02")),
    row.names = colnames(counts)
)
samples[["mg/kg"]] <- 1:4
genes <- data.frame(symbol = LETTERS[1:6], row.names = rownames(counts))

eset <- ExpressionSet(
    counts, AnnotatedDataFrame(samples), AnnotatedDataFrame(genes)
)
saveRDS(eset, "eset.rds")
saveRDS(eset, "eset_v2_xz.rds", version = 2, compress = "xz")
saveRDS(eset, "eset_plain.rds", compress = FALSE)
storageMode(eset) <- "list"
saveRDS(eset, "eset_list.rds")

se <- SummarizedExperiment(
    list(halves = counts / 2, counts = counts),
    colData = samples, rowData = genes
)
se$nested <- matrix(1:8, 4)
se$runs <- Rle(c("a", "b"), c(3, 1))
saveRDS(se, "se.rds")
save(se, samples, file = "one.rda", compress = "bzip2")
save(se, eset, file = "two.rda")
saveRDS(samples, "frame.rds")

exons <- GRanges("chr1", IRanges(1:6, width = 10, names = rownames(counts)))
ranged <- SummarizedExperiment(
    list(counts = counts),
    rowRanges = exons, colData = samples
)
rowData(ranged) <- genes
saveRDS(ranged, "ranged.rds")
rowRanges(ranged) <- as(exons, "GRangesList")
rowData(ranged) <- genes
saveRDS(ranged, "exon_lists.rds")

assay(se, "counts") <- Matrix::Matrix(counts, sparse = TRUE)
saveRDS(se, "sparse.rds")
assay(se, "counts") <- DelayedArray::DelayedArray(counts)
saveRDS(se, "delayed.rds")

square <- matrix(c(1L, NA, 3L, 4L), 2)
saveRDS(SummarizedExperiment(list(square)), "nameless.rds")
saveRDS(counts, "matrix.rds")
elist <- list(E = counts, targets = samples, genes = genes)
class <- getClass("EList", where = asNamespace("limma"))
saveRDS(new(class, elist), "elist.rds")

set.seed(1)
dds <- DESeq(makeExampleDESeqDataSet(n = 200, m = 6), quiet = TRUE)
saveRDS(dds, "dds.rds")
expected <- data.frame(size = sizeFactors(dds), total = colSums(counts(dds)))
write.csv(expected, "dds.csv")

names <- c("1-a", "b-2", "c 3", "d")
colnames(counts) <- make.names(names)
write.table(counts / 4, "write_table.txt")
write.table(counts / 4, "write_table_tabs.txt", sep = "\t", quote = FALSE)
write.csv(counts / 4, "write_csv.txt")
write.csv2(counts / 4, "write_csv2.txt")
numbered <- data.frame(gene = rownames(counts), counts / 4, row.names = NULL)
write.csv(numbered, "write_numbered.txt")
sheet <- data.frame(group = c("d", "c", "b", "b"), row.names = rev(names))
write.table(sheet, "sheet.txt")
