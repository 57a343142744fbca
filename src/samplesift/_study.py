"""The one way in: a container becomes a checked, log-scale matrix and its groups."""

import inspect
import logging
import warnings
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast, get_args

import numpy as np
import pandas as pd
from anndata import AnnData

from samplesift._columns import Columns, Exclude, Factor, crossed, excluded_samples, factor, names_of
from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.matrix import LogMatrix
from samplesift._core.normalise import log_matrix
from samplesift._core.scale import Scale, ScaleChoice, could_be_unlogged, guess_scale, observed_values
from samplesift._core.source import RowSource
from samplesift._core.tally import Tally, tally
from samplesift._errors import SiftError, SiftWarning, counted, listing

logger = logging.getLogger("samplesift")

PROBE_SAMPLES = 40
MOST_SAMPLES = 250_000
MOST_GROUPS = 1000
SIZE_FACTOR_COLUMNS = ("sizeFactor", "size_factors")
SCALE_NOTES = {
    "counts": "counts: normalised for depth and composition, then logged",
    "linear": "linear intensities: floored, then logged",
    "log": "log values: used as they are",
}


@dataclass
class Study:
    """A study ready for the mathematics. Rows are all of obs, in its order."""

    matrix: LogMatrix
    sample_names: pd.Index
    gene_names: pd.Index
    """Of all genes; `matrix.genes` picks those that were kept."""
    factors: list[Factor]
    groups: Factor
    """The factors crossed. Excluded, empty and unlabelled samples have code -1."""
    excluded: Bools
    empty: Bools
    totals: Floats
    order: Ints
    """The samples in an order that only their names decide: key folds, draws and ties on it."""
    notes: list[str] = field(default_factory=list)
    quiet: bool = False
    """Only collect the notes: this is a part of a study, whose owner speaks for it."""
    warned: set[str] = field(default_factory=set)

    @property
    def labelled(self) -> Ints:
        """The rows of the samples in a group, in `order`."""
        return self.order[self.groups.codes[self.order] >= 0]

    def per_gene(self, values: Any, filler: Any = np.nan) -> Any:
        """Spread values (along axis 0) from the kept genes over all genes."""
        values = np.asarray(values)
        shape = (len(self.gene_names), *values.shape[1:])
        spread = np.full(shape, filler, dtype=np.result_type(values, np.asarray(filler)))
        spread[self.matrix.genes] = values
        return spread

    def note(self, text: str) -> None:
        self.notes.append(text)
        if not self.quiet:
            logger.info(text)

    def warn(self, text: str) -> None:
        self.notes.append(text)
        self.warned.add(text)
        if not self.quiet:
            warnings.warn(text, SiftWarning, stacklevel=_callers_level())

    def require_groups(self, size: int = 2, count: int = 2, otherwise: str = "") -> None:
        """Refuse a study that has not `count` groups of at least `size` samples."""
        sizes = np.bincount(self.groups.codes[self.groups.codes >= 0], minlength=len(self.groups.levels))
        if (sizes >= size).sum() < count:
            found = listing(f"{level} ({n})" for level, n in zip(self.groups.levels, sizes, strict=True)) or "none"
            raise SiftError(
                f"This needs at least {counted(count, 'group')} of {size} or more samples, and "
                f"'{self.groups.name}' has {counted(len(sizes), 'group')}: {found}. "
                f"Group by a column that tells the conditions apart{otherwise}."
            )


def load_study(
    adata: AnnData,
    groupby: Columns,
    *,
    layer: str | None = None,
    scale: ScaleChoice = "auto",
    exclude: Exclude = None,
    min_expressed: int | None = None,
    quiet: bool = False,
) -> Study:
    """Check and prepare `adata`, which is never changed.

    A gene of a count matrix is kept where `min_expressed` samples express it (by default 2 to 10, by study size).
    """
    if not isinstance(adata, AnnData):
        raise SiftError(f"Expected an AnnData, not {type(adata).__name__}. Use ss.read or anndata.AnnData to make one.")
    choose("scale", scale, get_args(ScaleChoice))
    obs = pd.DataFrame(adata.obs)
    factors = [factor(obs, name) for name in names_of(groupby)]
    groups = crossed(factors, len(obs))
    _refuse_oversized(groups)
    excluded = excluded_samples(obs, exclude)
    source = RowSource(_values(adata, layer))
    seen = tally(source, ~excluded)
    if seen.infinite.any():
        raise SiftError(
            f"The matrix has infinite values, in samples {listing(obs.index[seen.infinite])}. A log of zero is the "
            "usual cause: give the values before the log, or replace the infinite ones with NaN."
        )
    used = ~excluded & ~seen.empty
    if used.sum() < 2:
        raise SiftError(
            f"At least 2 samples with values are needed. Of {counted(len(obs), 'sample')}, {seen.empty.sum()} are "
            f"empty (all zero, or all missing) and {excluded.sum()} excluded. Check the matrix."
        )

    order = _name_order(obs.index, seen.sample_total)
    probe_rows = np.sort(order[used[order]][:PROBE_SAMPLES])
    probe = np.vstack([block for _, block in source.blocks(probe_rows)])
    chosen = _choose_scale(adata, layer, probe) if scale == "auto" else cast(Scale, scale)
    size_factors = _given_size_factors(obs, used) if chosen == "counts" else None
    if min_expressed is None:
        min_expressed = int(np.clip(used.sum() // 20, 2, 10))
    matrix = log_matrix(
        source, seen, used, (probe_rows, probe), chosen, min_expressed=min_expressed, size_factors=size_factors
    )
    study = Study(
        matrix, obs.index, adata.var_names, factors, groups.only(used), excluded, seen.empty, seen.sample_total, order
    )
    study.quiet = quiet
    study.note(f"The values were {'taken to be' if scale == 'auto' else 'given as'} {SCALE_NOTES[chosen]}.")
    if size_factors is not None:
        study.note("The size factors stored with the samples were used.")
    _report_losses(study, seen, unlabelled=used & (groups.codes < 0))
    return study


def choose(name: str, value: object, choices: tuple[str, ...] | list[str]) -> None:
    """Refuse an option that is not one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise SiftError(f"{name} must be one of {listing(choices, 12)}, not {value!r}.")


def _refuse_oversized(groups: Factor) -> None:
    if len(groups.codes) > MOST_SAMPLES:
        raise SiftError(
            f"There are {len(groups.codes):,} samples, and the limit is {MOST_SAMPLES:,}. Split the study; "
            "or, if these are single cells, sum them by sample with sc.get.aggregate."
        )
    if len(groups.levels) > MOST_GROUPS:
        raise SiftError(
            f"'{groups.name}' makes {len(groups.levels):,} groups, and the limit is {MOST_GROUPS:,}. "
            "Group by a column of conditions, not of names or measurements."
        )


def _values(adata: AnnData, layer: str | None) -> Any:
    layers = [name for name in adata.layers if name is not None]
    if layer is not None and layer not in layers:
        raise SiftError(f"There is no layer '{layer}'. The layers are: {listing(layers) or 'none'}.")
    values = adata.X if layer is None else adata.layers[layer]
    if values is None:
        raise SiftError(f"X holds no values. Name a layer: {listing(layers) or 'there is none'}.")
    if 0 in adata.shape:
        raise SiftError(f"The matrix is empty: {adata.n_obs} samples by {adata.n_vars} genes. Check the input.")
    if np.dtype(values.dtype).kind in "biuf":
        return values
    try:
        return np.asarray(values).astype(float, casting="same_kind" if values.dtype.kind == "c" else "unsafe")
    except (TypeError, ValueError) as error:
        raise SiftError(
            f"The matrix holds text or other values that are not numbers ({error}). "
            "Move annotation to var or obs, and write missing values as NaN."
        ) from None


def _name_order(names: pd.Index, totals: Floats) -> Ints:
    # Hashed, as sorted names follow the groups; totals tell samples of the same name apart.
    hashes = np.array([zlib.crc32(str(name).encode(errors="replace")) * 2654435761 % 2**32 for name in names])
    return np.lexsort((totals, hashes))


def _choose_scale(adata: AnnData, layer: str | None, probe: Floats) -> Scale:
    varies = np.fmax.reduce(probe, axis=0) > np.fmin.reduce(probe, axis=0)
    values = observed_values(probe[:, varies] if varies.any() else probe)
    stated = adata.uns.get("sift_input", {}).get("scale") if layer is None else None
    # What the reader knew is out of date once the user has logged or scaled X.
    if stated == "log" or (stated and could_be_unlogged(values) and (stated == "linear" or values.min() >= 0)):
        return cast(Scale, stated)
    return guess_scale(values)


def _given_size_factors(obs: pd.DataFrame, used: Bools) -> Floats | None:
    for name in SIZE_FACTOR_COLUMNS:
        if name in obs and obs[name].notna().any():
            factors = pd.to_numeric(obs[name], errors="coerce").to_numpy(float, na_value=np.nan)
            sound = np.isfinite(factors) & (factors > 0)
            if not sound[used].all():
                raise SiftError(
                    f"The size factors in '{name}' must be above zero, and are not for "
                    f"{listing(obs.index[used & ~sound])}. Correct or remove that column."
                )
            return np.where(sound, factors, 1.0)
    return None


def _report_losses(study: Study, seen: Tally, unlabelled: Bools) -> None:
    matrix, names = study.matrix, study.sample_names
    if lost := len(study.gene_names) - matrix.shape[1]:
        kind = {"counts": "unexpressed or constant", "linear": "constant or below the floor", "log": "constant"}
        study.note(f"Left out as {kind[matrix.scale]}: {lost:,} of {counted(len(study.gene_names), 'gene')}.")
    if matrix.zeros_missing:
        study.note("Zeros among the intensities were taken to be missing values.")
    if matrix.loading is not None:
        study.note("Differences in loading were taken out, by each sample's median.")
    if matrix.fill is not None:
        gaps = "Values" if matrix.zeros_missing else counted(int(seen.gene_missing[matrix.genes].sum()), "value")
        towards = "" if matrix.detection_limit is None else ", lowered towards the detection limit"
        study.warn(f"{gaps} missing: a method that needs them imputes the gene's mean{towards}.")
    if study.excluded.any():
        study.note(f"Excluded on request: {listing(names[study.excluded])}.")
    if (empty := study.empty & ~study.excluded).any():
        study.warn(f"Empty, with no values to compare: {listing(names[empty])}.")
    if unlabelled.any():
        study.warn(f"No label in '{study.groups.name}', so in no group: {listing(names[unlabelled])}.")


def _callers_level() -> int:
    """The stack level of the first frame outside samplesift, so that a warning points at the user's line."""
    package, frame, level = str(Path(__file__).parent), inspect.currentframe(), 0
    while frame is not None and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    return level
