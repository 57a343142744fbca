"""A categorical sample column as codes."""

from dataclasses import dataclass

import numpy as np

from samplesift._core.arrays import Bools, Ints


@dataclass(frozen=True)
class Factor:
    """A categorical column: a code for each sample, -1 where it has no label."""

    name: str
    codes: Ints
    levels: list[str]
    ordered: bool = False

    def only(self, samples: Bools) -> "Factor":
        """Take the labels off all other samples, and drop the levels that this leaves unused."""
        codes = np.where(samples, self.codes, -1)
        present = np.unique(codes[codes >= 0])
        renumbered = np.where(codes >= 0, np.searchsorted(present, codes), -1)
        return Factor(self.name, renumbered, [self.levels[level] for level in present], self.ordered)
