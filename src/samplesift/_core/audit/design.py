"""What the sample sheet says that each sample should look like."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.factor import Factor


@dataclass(frozen=True)
class Design:
    """Every array has one entry a sample; a code of -1 is no label."""

    factors: list[Factor]
    """The labels under test."""
    groups: Ints
    """The factors crossed."""
    batches: list[Ints]
    covariates: Floats
    """Samples by numeric covariates, standardised."""
    subjects: Ints | None
    imprecision: Floats
    """How many times the usual variance a sample may have for being made of few cells; at least 1."""

    @cached_property
    def cells(self) -> Ints:
        """Samples with the same group and the same batches share a cell."""
        return np.unique(np.column_stack([self.groups, *self.batches]), axis=0, return_inverse=True)[1].ravel()

    @cached_property
    def alone_in_batch(self) -> Bools:
        alone = [np.bincount(codes)[codes] == 1 for codes in self.batches]
        return np.any([np.zeros(len(self.groups), bool), *alone], axis=0)

    def nuisance(self, rows: Ints) -> Floats:
        """Model columns for what is trusted to be right: batches and covariates."""
        indicators = [codes[rows, None] == np.arange(codes.max() + 1) for codes in self.batches]
        return np.hstack([*indicators, self.covariates[rows]]).astype(float)

    def differences(self, rows: Ints, others: Ints) -> list[Floats]:
        """For each source of variation, how much of it lies between each pair of samples."""
        terms = [factor.codes for factor in self.factors] + self.batches
        terms += [self.groups] if len(self.factors) > 1 else []
        apart = [(codes[rows, None] != codes[others]).astype(np.float32) for codes in terms]
        if self.subjects is not None:
            same = (self.subjects[rows, None] == self.subjects[others]) & (self.subjects[others] >= 0)
            apart.append((~same & (rows[:, None] != others)).astype(np.float32))
        return apart + [(values[rows, None] - values[others]) ** 2 / 2 for values in self.covariates.T]


@dataclass(frozen=True)
class VarianceComponents:
    """The squared distance expected between two samples: noise, plus each source of variation that parts them."""

    design: Design
    noise: float
    sources: Floats

    @classmethod
    def fit(cls, design: Design, rows: Ints, squared_distances: Floats) -> "VarianceComponents":
        pairs = np.triu(np.ones((len(rows), len(rows)), bool), 1)
        observed = squared_distances[pairs]
        model = np.column_stack([np.ones(len(observed)), *(each[pairs] for each in design.differences(rows, rows))])
        # Relative errors count, or the distances between groups would drown those within them.
        weighted = model / (observed + 0.5 * np.quantile(observed, 0.1) + 1e-12)[:, None] ** 2
        normal, target = weighted.T @ model, weighted.T @ observed
        active = np.ones(len(target), bool)
        while True:
            sizes = np.zeros(len(target))
            sizes[active] = np.linalg.lstsq(normal[np.ix_(active, active)], target[active], rcond=1e-10)[0]
            if (sizes[1:] >= 0).all():
                return cls(design, max(sizes[0], 0.05 * float(np.quantile(observed, 0.1)), 1e-12), sizes[1:])
            active[1 + sizes[1:].argmin()] = False

    def squared_distances(self, rows: Ints, others: Ints) -> Floats:
        expected = self.noise * (rows[:, None] != others)
        for size, apart in zip(self.sources, self.design.differences(rows, others), strict=True):
            expected += size * apart
        return expected


def has_peer(groups: Ints, rows: Ints, others: Ints) -> Bools:
    """Whether `others` hold another sample of each row's group. An unlabelled sample is set against all."""
    sizes = np.bincount(groups[others] + 1, minlength=groups.max() + 2)
    return (groups[rows] < 0) | (sizes[groups[rows] + 1] > np.isin(rows, others))


def turn_in_class(codes: Ints) -> Ints:
    """For each entry, how many entries of the same code come before it."""
    order = np.argsort(codes, kind="stable")
    turns = np.empty(len(codes), int)
    turns[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return turns
