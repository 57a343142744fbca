"""Set the stated sex against XIST and the Y genes of human and mouse."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from samplesift._audit.table import FAIL, PASS, Check
from samplesift._columns import factor
from samplesift._core.arrays import Ints
from samplesift._core.audit.sex import FEMALE, MALE, UNKNOWN, infer_sex
from samplesift._core.medians import row_median
from samplesift._errors import SiftError, listing
from samplesift._study import Study

XIST = {"XIST", "ENSG00000229807", "ENSMUSG00000086503"}
Y_GENES = {
    *("RPS4Y1", "ENSG00000129824"),
    *("DDX3Y", "ENSG00000067048", "ENSMUSG00000069045"),
    *("KDM5D", "JARID1D", "ENSG00000012817", "ENSMUSG00000056673"),
    *("UTY", "ENSG00000183878", "ENSMUSG00000068457"),
    *("EIF1AY", "ENSG00000198692"),
    *("USP9Y", "ENSG00000114374"),
    *("ZFY", "ENSG00000067646"),
    *("EIF2S3Y", "ENSMUSG00000069049"),
}
SPELLINGS = {
    FEMALE: {"f", "female", "females", "fem", "w", "woman", "women", "girl", "xx", "♀"},
    MALE: {"m", "male", "males", "man", "men", "boy", "xy", "♂"},
}
WORDS = {FEMALE: "female", MALE: "male"}
NAME_COLUMN = re.compile(r"symbol|name|ensembl|gene_?ids?|^genes?$|description", re.IGNORECASE)
MARKER = re.compile(rf"(?:^|[|_ ;:,])({'|'.join(sorted(XIST | Y_GENES))})(?:\.\d+)?(?=$|[|_ ;:,])", re.IGNORECASE)


def stated_sex(obs: pd.DataFrame, name: str) -> Ints:
    stated = factor(obs, name)
    sexes = [
        next((s for s, words in SPELLINGS.items() if text.strip().casefold() in words), UNKNOWN)
        for text in stated.levels
    ]
    if stated.levels and set(sexes) == {UNKNOWN}:
        raise SiftError(
            f"'{stated.name}' holds {listing(stated.levels, 4)}, which do not say which sex is which. "
            "Write female and male, or F and M."
        )
    return np.array([*sexes, UNKNOWN])[stated.codes]


def sex_check(study: Study, obs: pd.DataFrame, var: pd.DataFrame, name: str | None) -> Check:
    n = len(obs)
    if name is None:
        return Check.unassessed("sex_mismatch", n, "No sex column was given.")
    stated, (y_genes, xist) = stated_sex(obs, name), _marker_columns(var)
    if not len(y_genes) + len(xist):
        why = "Sex could not be checked: no gene is named as XIST or a Y gene, by human or mouse symbol or Ensembl id."
        study.warn(why)
        return Check.unassessed("sex_mismatch", n, why)

    rows, markers = np.flatnonzero(~study.excluded & ~study.empty), np.r_[y_genes, xist]
    matrix = study.matrix
    # The markers may have been filtered out, which is itself a finding; other genes give each sample's offset.
    others = np.setdiff1d(matrix.genes[:: max(1, matrix.shape[1] // 300)], markers)
    everything = replace(matrix, genes=np.arange(len(var)), fill=None)
    values = everything.dense(rows, np.r_[markers, others])
    background = values[:, len(markers) :]
    if matrix.size_factors is None and len(others):
        values -= np.nan_to_num(row_median(background - row_median(background.T)))[:, None]
    depth = None if matrix.size_factors is None else matrix.size_factors[rows]
    evidence = infer_sex(values[:, : len(y_genes)], values[:, len(y_genes) : len(markers)], background, depth)

    check = Check.unassessed("sex_mismatch", n, "Sex could not be checked: XIST and the Y genes do not show it.")
    check.set(rows, score=evidence.maleness)
    check.set(stated == UNKNOWN, note=f"The sample has no sex in '{name}' to check.")
    known = (evidence.shown != UNKNOWN) & (stated[rows] != UNKNOWN)
    check.set(rows[known], PASS)
    genes = listing(study.gene_names[np.r_[xist, y_genes]], 4)
    for position in np.flatnonzero(known & (evidence.shown != stated[rows])):
        shown = evidence.shown[position]
        note = (
            f"Stated {WORDS[1 - shown]} but expresses the sex genes as a {WORDS[shown]} does (Y less XIST "
            f"{evidence.maleness[position]:.1f}, against {np.median(evidence.maleness[evidence.shown == shown]):.1f} "
            f"in {WORDS[shown]}s), which a wrong entry, a swap or a karyotype can give."
        )
        check.set(rows[position], FAIL, note=note, suggested=WORDS[shown], genes=genes)
    return check


def _marker_columns(var: pd.DataFrame) -> tuple[Ints, Ints]:
    """The positions of the Y genes and of XIST, from the gene names or else a column of symbols or ids."""
    for names in (var.index, *(var.iloc[:, i] for i, c in enumerate(var.columns) if NAME_COLUMN.search(str(c)))):
        found = [(i, match[1].upper()) for i, name in enumerate(names) if (match := MARKER.search(str(name)))]
        if found:
            y_genes, xist = (np.array([i for i, gene in found if gene in genes], int) for genes in (Y_GENES, XIST))
            return y_genes, xist
    return np.empty(0, int), np.empty(0, int)
