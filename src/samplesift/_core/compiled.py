"""How loops are compiled, and the one loop that both papers' classifiers share. Importing this loads numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

from samplesift._core.arrays import Floats, Ints

Loop = TypeVar("Loop", bound=Callable[..., Any])
NEIGHBOURS = 3


def compiled(function: Loop) -> Loop:
    """Compile on first use, free of the GIL, and keep the machine code on disk.

    A loop that Python calls must not return a tuple of arrays: numba would turn Ctrl-C into a SystemError.
    """
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract", "reassoc", "nsz"}}
    try:
        return cast(Loop, njit(cache=True, **options)(function))
    except RuntimeError:  # a read-only container has no folder for the cache
        return cast(Loop, njit(**options)(function))


@compiled
def neighbours_vote(distances: Floats, codes: Ints) -> int:
    """The group of most of the three nearest samples, or else of the nearest. Infinity marks a sample as absent."""
    first = second = third = np.inf
    nearest = middle = farthest = -1
    for sample in range(len(distances)):
        distance = distances[sample]
        if distance < third:
            if distance < first:
                first, second, third = distance, first, second
                nearest, middle, farthest = sample, nearest, middle
            elif distance < second:
                second, third = distance, second
                middle, farthest = sample, middle
            else:
                third, farthest = distance, sample
    return int(codes[middle] if farthest >= 0 and codes[middle] == codes[farthest] else codes[nearest])
