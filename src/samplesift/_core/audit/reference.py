"""Read the reference samples, which models are fitted to, and stream the rest past in batches."""

from collections.abc import Iterator

import numpy as np

from samplesift._core.arrays import Floats, Ints
from samplesift._core.audit.design import Design, turn_in_class
from samplesift._core.audit.profiles import Panels, Profiles
from samplesift._core.matrix import LogMatrix

REFERENCE_SIZE = (500, 1500)
REFERENCE_A_CELL = 12
BATCH_SAMPLES = 250


def read_reference(matrix: LogMatrix, totals: Floats, usable: Ints, design: Design) -> tuple[Panels, Profiles]:
    """Every sample of a small study; of a large one, as many from each cell of the design."""
    cells = design.cells[usable]
    size = np.clip(REFERENCE_A_CELL * len(np.unique(cells)), *REFERENCE_SIZE)
    rows = usable[np.sort(np.argsort(turn_in_class(cells), kind="stable")[:size])]
    values = matrix.dense(rows, filled=False, dtype=np.float32)
    panels = Panels(matrix, totals, rows, values)
    return panels, panels.profiles(rows, values)


def stream_profiles(panels: Panels, rows: Ints) -> Iterator[Profiles]:
    """`rows` must ascend."""
    pending: list[tuple[Ints, Floats]] = []
    for numbers, block in panels.matrix.blocks(rows, filled=False):
        pending.append((numbers, block.astype(np.float32)))
        if sum(len(each) for each, _ in pending) >= BATCH_SAMPLES or numbers[-1] == rows[-1]:
            yield panels.profiles(*(np.concatenate(part) for part in zip(*pending, strict=True)))
            pending = []
