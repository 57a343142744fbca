"""AICOUS (Kadota and others, 2003): the number of outliers in a group that minimises an AIC-like statistic."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.special import gammaln

from samplesift._core.arrays import Floats, Ints

SMALLEST_GROUP = 4
TILE_VALUES = 2**23
FEWEST_IN_TILE = 64

Reader: TypeAlias = Callable[[Ints], Floats]


@dataclass(frozen=True)
class Search:
    distance: Floats
    """D: each sample's mean distance to the others."""
    u: Floats
    """U(s) for s = 0 .. N // 2."""
    outliers: Ints


def u_statistic(n_regular: Floats | Ints | int, n_outliers: Floats | Ints | int, sigma: Floats | float) -> Floats:
    """U = n ln(sigma) + sqrt(2) s ln(n!) / n."""
    with np.errstate(divide="ignore"):
        return n_regular * np.log(sigma) + np.sqrt(2) * n_outliers * gammaln(n_regular + 1) / n_regular


def search(read: Reader, n_samples: int, n_genes: int, metric: str) -> Search:
    """Search one group. `read(members)` gives the profiles of those of its samples; ties keep their order."""
    tail_sums = _euclidean_tail_sums if metric == "euclidean" else _correlation_tail_sums
    profiles = read if metric == "euclidean" else lambda members: unit_profiles(read(members), metric)
    height = max(FEWEST_IN_TILE, TILE_VALUES // max(n_genes, n_samples))
    tiles: list[Ints] = [np.arange(start, min(start + height, n_samples)) for start in range(0, n_samples, height)]

    distance = np.concatenate([sums[:, 0] for _, sums in tail_sums(profiles, tiles, 0)]) / (n_samples - 1)
    order = np.argsort(-distance.round(12), kind="stable")
    most = n_samples // 2
    counts = np.arange(most + 1)
    # Sums of the scores and of their squares, over all samples and over the regular ones, for each s.
    everyone, regular = np.zeros((2, 2, most + 1))
    centre = distance.mean()
    for ranks, sums in tail_sums(lambda positions: profiles(order[positions]), tiles, most + 1):
        first = np.minimum(ranks[:, None], counts) + 1
        scores = np.take_along_axis(sums, first, axis=1) / (n_samples - first)
        scores[:, 0] = distance[order[ranks]]
        scores -= centre
        for power in (0, 1):
            everyone[power] += (scores ** (power + 1)).sum(axis=0)
            regular[power] += (scores ** (power + 1) * (ranks[:, None] >= counts)).sum(axis=0)
    n_regular = n_samples - counts
    overall = (everyone[1] - everyone[0] ** 2 / n_samples) / (n_samples - 1)
    within = np.maximum(regular[1] - regular[0] ** 2 / n_regular, 0) / n_regular
    if not overall[0] > (1e-9 * centre) ** 2 + 1e-28:
        return Search(distance, np.full(most + 1, np.nan), order[:0])  # all equally far: nothing to standardise
    u = u_statistic(n_regular, counts, np.sqrt(within / overall))
    return Search(distance, u, order[: int(np.nanargmin(u))])


def unit_profiles(values: Floats, metric: str) -> Floats:
    """Rows whose dot products are Pearson's or Spearman's correlations."""
    if metric == "spearman":
        from scipy.stats import rankdata

        values = rankdata(values, axis=1)
    centred = values - values.mean(axis=1, keepdims=True)
    length = np.sqrt(np.einsum("ij,ij->i", centred, centred))[:, None]
    return centred / np.where(length > 0, length, 1)


def _correlation_tail_sums(profiles: Reader, tiles: list[Ints], last: int) -> Iterator[tuple[Ints, Floats]]:
    """For each tile of samples r, the sums of d(r, k) over k >= j, for j = 0 .. `last`.

    A sum of correlations is one dot product with a sum of profiles, so D needs no samples-by-samples matrix.
    """
    n_samples = tiles[-1][-1] + 1
    held = profiles(tiles[0]) if len(tiles) == 1 else None
    read = profiles if held is None else lambda _: held
    total = sum(read(tile).sum(axis=0) for tile in tiles)
    head = _leading(read, tiles, last)
    for tile in tiles:
        rows = read(tile)
        before = np.cumsum(np.column_stack([np.zeros(len(tile)), *(rows @ part.T for part in head())]), axis=1)
        yield tile, n_samples - np.arange(last + 1) - ((rows @ total)[:, None] - before)


def _leading(read: Reader, tiles: list[Ints], count: int) -> Callable[[], Iterator[Floats]]:
    return lambda: (read(tile)[: count - tile[0]] for tile in tiles if tile[0] < count)


def _euclidean_tail_sums(profiles: Reader, tiles: list[Ints], last: int) -> Iterator[tuple[Ints, Floats]]:
    origin = profiles(tiles[0][:1])
    for tile in tiles:
        rows = profiles(tile) - origin
        parts = []
        for other in tiles:
            columns = rows if other is tile else profiles(other) - origin
            squares = (rows**2).sum(axis=1)[:, None] + (columns**2).sum(axis=1) - 2 * rows @ columns.T
            parts.append(np.sqrt(np.maximum(squares, 0)) * (tile[:, None] != other))
        yield tile, np.cumsum(np.hstack(parts)[:, ::-1], axis=1)[:, ::-1][:, : last + 1]
