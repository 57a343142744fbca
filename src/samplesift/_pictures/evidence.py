"""Pictures of one sample: its signs of damage, and the genes that speak against it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from samplesift._audit.sex_check import stated_sex
from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._errors import SiftError
from samplesift._pictures.overview import correlations
from samplesift._pictures.values import ShownValues
from samplesift._pictures.view import AuditView, labels_of, spread

MOST_PEERS = 30
CLOSEST = 5
GENES_IF_NONE_NAMED = 4
SIGN_NAMES = {
    "distance": "Far from neighbours",
    "noise": "Noisy",
    "stable_genes": "Stable genes vary",
    "stray_genes": "Stray genes",
    "contrast": "Flat profile",
    "range": "Odd range",
    "ceiling": "Saturated",
    "detection": "Few genes detected",
    "dominance": "Few genes dominate",
}


@dataclass(frozen=True)
class Signs:
    names: list[str]
    z: Floats
    limit: float


def damage_signs(view: AuditView, row: int) -> Signs:
    """The signs that could be measured."""
    z = view.adata.obsm[f"{view.key}_signs"].iloc[row].dropna()
    checks = view.checks(row)
    limit = float(checks.loc[checks["check"] == "outlier", "threshold"].iloc[0])
    return Signs([SIGN_NAMES.get(name, name.replace("_", " ")) for name in z.index], z.to_numpy(float), limit)


@dataclass(frozen=True)
class Side:
    """Unflagged samples to set one against."""

    name: str
    code: int
    """Picks the colour."""
    rows: Ints


@dataclass(frozen=True)
class Comparison:
    """What to read for a sample's genes; made before any value is."""

    row: int
    sides: list[Side]
    genes: list[Ints]
    """For each gene that the audit named, the columns of that name."""
    kin: Ints
    """Where identity is in doubt: the twin, or the samples of the given and the suggested subject."""

    @property
    def rows(self) -> Ints:
        return np.concatenate([[self.row], self.kin, *(side.rows for side in self.sides)]).astype(int)


@dataclass(frozen=True)
class GeneEvidence:
    labels: list[str]
    own: Floats
    sides: list[tuple[Side, Floats]]
    unit: str
    named: bool
    """Whether the audit named these genes; if not, they are those furthest from the sample's group."""


def comparison(view: AuditView, row: int) -> Comparison:
    """The sample's own group and, where a check suggests another, that one."""
    checks = view.checks(row)
    failed = checks[(checks["result"] == "fail") & (checks["check"] == view.verdicts[row])]
    check = failed.iloc[0] if len(failed) else pd.Series({"check": "", "suggested": "", "genes": "", "factor": ""})
    sound = ~view.flagged & ~view.excluded & (view.strata.codes == view.strata.codes[row])
    sound[row] = False

    def side(name: str, code: int, members: Bools) -> Side:
        return Side(name, code, spread(np.flatnonzero(members & sound), MOST_PEERS))

    own = view.groups.codes[row]
    sides = [side(view.labels[row] if view.factors else "others", own, view.groups.codes == own)]
    if check["check"] == "sex_mismatch" and (column := view.params["sex"]) in view.obs:
        sex, words = stated_sex(view.obs, column), labels_of(view.column(column))
        known = [words[sex == each][0] for each in (sex[row], 1 - sex[row]) if (sex == each).any()]
        sides = [side(word, 2 + at, sex == sex[words == word][0]) for at, word in enumerate(known)]
    elif check["check"] in ("mislabeled", "mixture"):
        changed = [
            check["suggested"] if each.name == check["factor"] else labels_of(each)[row] for each in view.factors
        ]
        other = check["suggested"] if check["check"] == "mislabeled" else ", ".join(changed)
        if other in view.groups.levels:
            sides.append(side(other, view.groups.levels.index(other), view.labels == other))
    sides = [each for each in sides if len(each.rows)] or [side("others", -1, sound)]
    return Comparison(row, sides, _columns_named(view.adata.var_names, check["genes"]), _kin(view, row, check))


def _kin(view: AuditView, row: int, check: pd.Series) -> Ints:
    kin = np.zeros(len(view.names), bool)
    if check["check"] == "duplicate":
        kin = view.names == check["partner"]
    elif check["check"] == "subject_mismatch" and view.params["subject"] in view.obs:
        subjects = labels_of(view.column(view.params["subject"]))
        kin = np.isin(subjects, [subjects[row], check["suggested"]])
    return spread(np.flatnonzero(kin & (view.strata.codes == view.strata.codes[row])), MOST_PEERS)


def closest(view: AuditView, values: ShownValues, asked: Comparison) -> list[tuple[int, float]]:
    """The compared samples that correlate best with this one."""
    try:
        found = correlations(view, values, np.unique(asked.rows))
    except SiftError:  # the study was cut down to a gene or two
        return []
    r = found.r[found.rows == asked.row].ravel()
    return [(int(found.rows[at]), float(r[at])) for at in np.argsort(-r) if found.rows[at] != asked.row][:CLOSEST]


def _columns_named(genes: pd.Index, listed: str) -> list[Ints]:
    """Undo the joining of gene names, which may hold commas themselves."""
    found: list[Ints] = []
    pieces, start = listed.split(", ") if listed else [], 0
    while start < len(pieces):
        stop = next((n for n in range(len(pieces), start, -1) if ", ".join(pieces[start:n]) in genes), None)
        if stop:
            found.append(np.flatnonzero(genes == ", ".join(pieces[start:stop])))
        start = stop or start + 1
    return found


def gene_evidence(view: AuditView, values: ShownValues, asked: Comparison) -> GeneEvidence | None:
    """None where the sample is empty, or has nothing to be set against."""
    peers = asked.sides[0].rows
    if not len(peers) or not len(values.with_values(np.array([asked.row]))):
        return None
    candidates = np.unique(np.concatenate(asked.genes)) if asked.genes else np.arange(view.adata.n_vars)
    table = np.ma.masked_invalid(values.of_genes(np.r_[asked.row, peers], candidates))
    gaps = (np.abs(table[0] - table[1:].mean(axis=0)) / (table[1:].std(axis=0) + table.std(axis=0).mean())).filled(0)
    if asked.genes:  # of genes that share a name, the one that is out of line
        genes = pd.unique(np.array([each[gaps[np.searchsorted(candidates, each)].argmax()] for each in asked.genes]))
    else:
        genes = np.argsort(-gaps, kind="stable")[:GENES_IF_NONE_NAMED]
    sides = [(side, values.of_genes(side.rows, genes)) for side in asked.sides]
    own = values.of_genes(np.array([asked.row]), genes)[0]
    return GeneEvidence([str(name) for name in view.gene_labels[genes]], own, sides, values.unit, bool(asked.genes))
