"""Simulated studies of the designs that people run, each with or without one planted fault.

Each builder takes a generator and whether to plant the fault, and returns the study, the audit's arguments, and the
verdicts that the faulty samples deserve. The tests and `designs.py` share them.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from anndata import AnnData

GENES = 1500


class Case(NamedTuple):
    adata: AnnData
    arguments: dict
    faults: dict[str, str]


class Biology:
    """Log2 values with co-regulated genes, to which a design adds its effects."""

    def __init__(self, rng, n, genes=GENES):
        self.rng, self.genes = rng, genes
        self.spread = 0.25 * np.exp(rng.normal(0, 0.4, genes))
        programs = rng.normal(size=(6, genes)) * (rng.random((6, genes)) < 0.15)
        noisiness = np.exp(rng.normal(0, 0.08, (n, 1)))
        own = rng.normal(size=(n, 6)) @ programs * 0.6 + rng.standard_t(8, (n, genes)) * noisiness
        self.level = rng.normal(7.5, 2, genes)
        self.values = self.level + own * self.spread

    def effect(self, size=1.0, share=0.12):
        return self.rng.normal(0, size, self.genes) * (self.rng.random(self.genes) < share)

    def add(self, codes, size=1.0, share=0.12):
        """Give each level of `codes` an effect of its own."""
        effects = np.array([self.effect(size, share) for _ in range(np.max(codes) + 1)])
        self.values += effects[codes]
        return effects

    def damage(self, row, strength=2.5):
        self.values[row] += self.rng.normal(size=self.genes) * self.spread * strength

    def counts(self, depth=None):
        depth = np.exp(self.rng.normal(0, 0.3, len(self.values))) if depth is None else depth
        return self.rng.poisson(2**self.values * depth[:, None]).astype(float)


def study(values, **columns):
    obs = pd.DataFrame(columns, index=[f"s{row}" for row in range(len(values))])
    return AnnData(values, obs=obs, var=pd.DataFrame(index=[f"g{gene}" for gene in range(values.shape[1])]))


def named(codes, stem="g"):
    return np.array([f"{stem}{chr(ord('A') + code)}" for code in codes], dtype=object)


def two_groups(rng, size):
    group = np.repeat([0, 1], size)
    biology = Biology(rng, len(group))
    return group, biology, biology.add(group)


def swap(values, first, second):
    values[[first, second]] = values[[second, first]]


def three_against_three_swap(rng, fault):
    group, biology, _ = two_groups(rng, 3)
    if fault:
        swap(biology.values, 0, 5)
    return Case(study(biology.counts(), group=named(group)), {"groupby": "group"}, _if(fault, mislabeled=[0, 5]))


def three_against_three_outlier(rng, fault):
    group, biology, _ = two_groups(rng, 3)
    if fault:
        biology.damage(1, 4)
    return Case(study(biology.counts(), group=named(group)), {"groupby": "group"}, _if(fault, outlier=[1]))


def mixture(rng, fault):
    group, biology, effects = two_groups(rng, 10)
    share = rng.uniform(0.3, 0.7)
    if fault:
        biology.values[0] += np.log2(1 - share + share * 2 ** (effects[1] - effects[0]))
    adata = study(biology.counts(), group=named(group))
    adata.uns["share"] = share
    return Case(adata, {"groupby": "group"}, _if(fault, mixture=[0]))


def technical_replicate(rng, fault):
    group, biology, _ = two_groups(rng, 6)
    depth = np.ones(12)
    if fault:
        biology.values[0], depth[0] = biology.values[1], 0.6
    return Case(study(biology.counts(depth), group=named(group)), {"groupby": "group"}, _if(fault, duplicate=[0]))


def duplicate_across_groups(rng, fault):
    group, biology, _ = two_groups(rng, 6)
    if fault:
        biology.values[0] = biology.values[11]
    return Case(study(biology.values, group=named(group)), {"groupby": "group"}, _if(fault, duplicate=[0]))


def shared_artefact(rng, fault):
    group, biology, _ = two_groups(rng, 20)
    if fault:
        biology.values[[0, 1, 25]] += biology.effect(1.2, 0.3)
    return Case(study(biology.values, group=named(group)), {"groupby": "group"}, _if(fault, outlier=[0, 1, 25]))


def subtype(rng, fault):
    group, biology, _ = two_groups(rng, 20)
    biology.values[:6] += biology.effect(1.2, 0.3)
    if fault:
        biology.damage(2)
    return Case(study(biology.values, group=named(group)), {"groupby": "group"}, _if(fault, outlier=[2]))


def ribosomal_rna(rng, fault):
    """One library is also 20 times shallower than the rest, which is no fault."""
    group, biology, _ = two_groups(rng, 6)
    counts = biology.counts(np.where(np.arange(12) == 7, 0.05, 1))
    if fault:
        counts[2, :4] += counts[2].sum() * 0.3 // 1
    return Case(study(counts, group=named(group)), {"groupby": "group"}, _if(fault, outlier=[2]))


def two_by_two(rng, fault):
    first, second = np.repeat([0, 1], 6), np.tile(np.repeat([0, 1], 3), 2)
    biology = Biology(rng, 12)
    biology.add(first, 1.5), biology.add(second, 0.8), biology.add(first * 2 + second, 0.5, 0.05)
    partner = int(rng.choice([3, 6]))
    if fault:
        swap(biology.values, 0, partner)
    adata = study(biology.counts(), genotype=named(first), treatment=named(second, "t"))
    adata.uns["factor"] = "treatment" if partner == 3 else "genotype"
    return Case(adata, {"groupby": ["genotype", "treatment"]}, _if(fault, mislabeled=[0, partner]))


def batches(rng, fault):
    """Batches are stronger than the groups, unevenly filled, and one holds just two samples."""
    group = np.repeat([0, 1], 12)
    batch = np.array([0] * 8 + [1] * 3 + [2] + [0] * 3 + [1] * 8 + [2])
    biology = Biology(rng, 24)
    effects = biology.add(group, 0.7)
    biology.add(batch, 1.0, 0.5)
    if fault:
        biology.values[1] += effects[1] - effects[0]
        biology.damage(16)
    adata = study(biology.counts(), group=named(group), site=named(batch, "b"))
    return Case(adata, {"groupby": "group", "batch": "site"}, _if(fault, mislabeled=[1], outlier=[16]))


def covariates(rng, fault):
    """Age goes with the group and acts on the same genes; one sample has by far the lowest RIN."""
    group, biology, effects = two_groups(rng, 15)
    age, rin = rng.normal(50 + 15 * group, 10), np.r_[3, rng.normal(8, 0.7, 29)]
    biology.values += np.outer(age - 57, effects[1] - effects[0] + biology.effect(1, 0.3)) / 40
    biology.values += np.outer(rin - 8, biology.effect(0.25, 0.5))
    if fault:
        biology.values[3] += effects[1] - effects[0]
    adata = study(biology.values, group=named(group), age=age, rin=rin)
    return Case(adata, {"groupby": "group", "covariates": ["age", "rin"]}, _if(fault, mislabeled=[3]))


def time_course(rng, fault):
    """One sample runs a whole step ahead and one half a step, which is no fault."""
    step = np.repeat(np.arange(5), 4)
    biology = Biology(rng, 20)
    progress = step + rng.normal(0, 0.12, 20)
    progress[5], progress[9] = 2, 2.5
    if fault:
        progress[0] = 4
    biology.values += np.outer(progress, biology.effect(0.6)) + np.outer(np.sin(progress), biology.effect(0.6))
    return Case(study(biology.counts(), hours=6 * step), {"groupby": "hours"}, _if(fault, mislabeled=[0]))


def repeated_measures(rng, fault):
    subject, visit = np.repeat(np.arange(8), 3), np.tile(np.arange(3), 8)
    biology = Biology(rng, 24)
    biology.add(visit, 0.7), biology.add(subject, 0.7, 0.3)
    if fault:
        swap(biology.values, 1, 10)
    adata = study(biology.counts(), visit=named(visit, "v"), donor=named(subject, "d"))
    return Case(adata, {"groupby": "visit", "subject": "donor"}, _if(fault, subject_mismatch=[1, 10]))


def paired_swap(rng, fault):
    """Before and after, with one donor who gave a single sample."""
    subject, visit = np.repeat(np.arange(8), 2)[:-1], np.tile([0, 1], 8)[:-1]
    biology = Biology(rng, 15)
    biology.add(visit, 0.8), biology.add(subject, 0.8, 0.4)
    if fault:
        swap(biology.values, 0, 1)
    adata = study(biology.counts(), visit=named(visit, "v"), donor=named(subject, "d"))
    return Case(adata, {"groupby": "visit", "subject": "donor"}, _if(fault, mislabeled=[0, 1]))


def mislabeled_subject(rng, fault):
    """All three samples of one subject carry the wrong label, and must not vouch for each other."""
    subject = np.repeat(np.arange(14), 3)
    group = subject // 7
    biology = Biology(rng, 42)
    effects = biology.add(group, 0.7)
    biology.add(subject, 0.7, 0.3)
    if fault:
        biology.values[:3] += effects[1] - effects[0]
    adata = study(biology.values, group=named(group), donor=named(subject, "d"))
    return Case(adata, {"groupby": "group", "subject": "donor"}, _if(fault, mislabeled=[0, 1, 2]))


def stated_sex(rng, fault):
    group, biology, _ = two_groups(rng, 6)
    male = rng.random(12) < rng.choice([0, 0.5, 1])
    biology.values[:, 0] = np.where(male, -1, 10) + rng.normal(0, 0.5, 12)
    biology.values[:, 1:5] = np.where(male[:, None], 8, -2) + rng.normal(0, 0.5, (12, 4))
    stated = male ^ (np.arange(12) == 4) if fault else male
    adata = study(biology.counts(), group=named(group), sex=np.where(stated, "M", "F"))
    adata.var_names = ["Xist", "Ddx3y", "Kdm5d", "Uty", "Eif2s3y", *adata.var_names[5:]]
    return Case(adata, {"groupby": "group", "sex": "sex"}, _if(fault, sex_mismatch=[4]))


def pseudobulk(rng, fault):
    """Four cell types of ten donors. Some samples are sums of very few cells, which is no fault."""
    donor, kind = np.tile(np.arange(10), 4), np.repeat(np.arange(4), 10)
    group = donor // 5
    biology = Biology(rng, 40)
    biology.add(kind, 2.5, 0.5), biology.add(donor, 0.4, 0.2)
    effects = biology.add(kind * 2 + group)
    cells = np.exp(rng.normal(5.5, 0.5, 40)).round()
    cells[[12, 27]] = 6, 15
    biology.values += rng.normal(size=biology.values.shape) * 2 / np.sqrt(cells[:, None])
    if fault:
        biology.values[1] += effects[1] - effects[0]
        biology.damage(33, 4)
    adata = study(biology.counts(cells / 250), group=named(group), donor=named(donor, "d"), kind=named(kind, "k"))
    arguments = {"groupby": "group", "within": "kind", "subject": "donor"}
    return Case(adata, arguments, _if(fault, mislabeled=[1], outlier=[33]))


def proteomics(rng, fault):
    """Faint proteins go missing, some are absent from one group, and one run was loaded three times lighter."""
    group, biology, _ = two_groups(rng, 6)
    values = biology.values + 15 + rng.normal(0, 0.3, (12, 1))
    values[8] -= 1.6
    values[:6, :30] = 0
    seen = values + rng.normal(0, 0.7, values.shape) > 20.5
    if fault:
        seen[2] &= values[2] + rng.normal(0, 1.5, values.shape[1]) > 22.5
    return Case(study(np.where(seen, 2**values, 0), group=named(group)), {"groupby": "group"}, _if(fault, outlier=[2]))


def blanks_and_lone_samples(rng, fault):
    """Groups of six, six, two and one, with pooled samples and a blank that are excluded."""
    group = np.array([0] * 6 + [1] * 6 + [2] * 2 + [3] + [4] * 3)
    biology = Biology(rng, 18)
    biology.add(group)
    biology.values[15:17], biology.values[17] = biology.values[:15].mean(axis=0), rng.normal(0, 1, GENES)
    if fault:
        biology.damage(12, 4)
    adata = study(biology.counts(), group=named(group), qc=group == 4)
    return Case(adata, {"groupby": "group", "exclude": "qc"}, _if(fault, outlier=[12]))


def no_groups(rng, fault):
    _, biology, _ = two_groups(rng, 8)
    if fault:
        biology.damage(3)
    return Case(study(biology.counts()), {"groupby": None}, _if(fault, outlier=[3]))


def inert_arms(rng, fault):
    """Only the last of five arms responds."""
    group = np.repeat(np.arange(5), 6)
    biology = Biology(rng, 30)
    biology.add((group == 4).astype(int))
    if fault:
        swap(biology.values, 0, 29)
    return Case(study(biology.counts(), group=named(group)), {"groupby": "group"}, _if(fault, mislabeled=[0, 29]))


def response_in_one_genotype(rng, fault):
    genotype, treatment = np.repeat([0, 1], 6), np.tile(np.repeat([0, 1], 3), 2)
    biology = Biology(rng, 12)
    biology.add(genotype), biology.add(treatment * (1 - genotype), 1.5)
    if fault:
        swap(biology.values, 0, 3)
    adata = study(biology.counts(), genotype=named(genotype), treatment=named(treatment, "t"))
    return Case(adata, {"groupby": ["genotype", "treatment"]}, _if(fault, mislabeled=[0, 3]))


def few_against_many(rng, fault):
    group = np.repeat([0, 1], [rng.integers(2, 4), 30])
    biology = Biology(rng, len(group))
    biology.add(group)
    if fault:
        swap(biology.values, 0, 20)
    return Case(study(biology.counts(), group=named(group)), {"groupby": "group"}, _if(fault, mislabeled=[0, 20]))


def unequal_spread(rng, fault):
    """Three tight cultures and three scattered tumours beside twenty ordinary samples."""
    group = np.repeat([0, 1, 2], [20, 3, 3])
    biology = Biology(rng, 26)
    biology.values[20:23] = biology.values[20] + rng.normal(size=(3, GENES)) * biology.spread * 0.3
    biology.values[23:] += rng.normal(size=(3, GENES)) * biology.spread * 3
    biology.add(group)
    if fault:
        biology.damage(4)
    return Case(study(biology.values, group=named(group)), {"groupby": "group"}, _if(fault, outlier=[4]))


def barely_linked_batches(rng, fault):
    """One sample of each group lies in the other's batch, and one in a batch of its own."""
    group, biology, _ = two_groups(rng, 8)
    batch = np.array([0] * 6 + [2, 1] + [1] * 7 + [0])
    biology.add(batch, 0.7, 1)
    labels = named(group)
    if fault:
        swap(labels, 0, 9)
    adata = study(biology.counts(), group=labels, run=batch)
    return Case(adata, {"groupby": "group", "batch": "run"}, _if(fault, mislabeled=[0, 9]))


def donor_swap_in_one_cell_type(rng, fault):
    donor, kind = np.tile(np.arange(8), 4), np.repeat(np.arange(4), 8)
    biology = Biology(rng, 32)
    biology.add(kind, 2.5, 0.5), biology.add(donor, 0.7, 0.3), biology.add(donor // 4)
    if fault:
        swap(biology.values, 0, 1)
    adata = study(biology.counts(), group=named(donor // 4), donor=named(donor, "d"), kind=named(kind, "k"))
    return Case(adata, {"groupby": "group", "within": "kind", "subject": "donor"}, _if(fault, subject_mismatch=[0, 1]))


def _if(fault, **rows_by_verdict):
    return {f"s{row}": verdict for verdict, rows in rows_by_verdict.items() for row in rows} if fault else {}


DESIGNS = [
    three_against_three_swap,
    three_against_three_outlier,
    mixture,
    technical_replicate,
    duplicate_across_groups,
    shared_artefact,
    subtype,
    ribosomal_rna,
    two_by_two,
    batches,
    covariates,
    time_course,
    repeated_measures,
    paired_swap,
    mislabeled_subject,
    stated_sex,
    pseudobulk,
    proteomics,
    blanks_and_lone_samples,
    no_groups,
    inert_arms,
    response_in_one_genotype,
    few_against_many,
    unequal_spread,
    barely_linked_batches,
    donor_swap_in_one_cell_type,
]
