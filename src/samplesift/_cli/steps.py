"""Run the audit, and then each other step that the design and size allow."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from samplesift import tl
from samplesift._cli.job import LONGEST_STEP_SECONDS, Job
from samplesift._core import aicous
from samplesift._core.arrays import Bools
from samplesift._core.forecast import MOST_VALUES, Forecast, mfmw_forecast, removal_forecast
from samplesift._errors import SiftError
from samplesift._pictures.companions import DEFAULT_KEYS
from samplesift._pictures.view import AuditView
from samplesift._progress import duration
from samplesift.tl._evaluate_audit import FEWEST_IN_GROUP

# Rough rates for one core. They are fixed, so that a study gets the same steps on every machine.
AICOUS_SECONDS_A_VALUE = 1e-7
NESTED_SECONDS_A_VALUE = 6e-7


def run_steps(adata: AnnData, job: Job, exclude: list[str]) -> None:
    """Why a step was skipped goes to `uns["sift"]["skipped"]`."""
    groupby, values = job.groupby or None, {"layer": job.layer, "scale": job.scale}
    design = {**job.design, **values, "exclude": exclude}
    tl.audit(adata, groupby, within=job.within, allow_cells=job.allow_cells, **design)
    view = AuditView(adata, "sift")
    cells = [*job.groupby, job.within] if job.within else groupby
    resampling = {"groupby": groupby, "n_jobs": job.n_jobs, **values}
    steps: dict[str, Callable[..., Any]] = {
        "aicous": partial(tl.aicous, groupby=cells, **values),
        "mfmw": partial(tl.mfmw, **resampling),
        "evaluate_audit": partial(tl.evaluate_audit, groupby=groupby, **design),
        "evaluate_removal": partial(tl.evaluate_removal, exclude="sift_flag", **resampling),
    }
    skipped = {}
    for name, forecast in _forecasts(view).items():
        _forget(adata, DEFAULT_KEYS[name], name)
        if name in job.skip:
            skipped[name] = "Left out on request."
        elif forecast.obstacle:
            skipped[name] = forecast.obstacle
        elif forecast.seconds > LONGEST_STEP_SECONDS and not job.slow:
            skipped[name] = f"It would take roughly {duration(forecast.seconds)} on one core; --slow runs it."
        else:
            try:
                if name == "evaluate_audit" or not exclude:
                    steps[name](adata)
                else:
                    _run_on_some(steps[name], adata, ~view.excluded, DEFAULT_KEYS[name])
            except SiftError as error:  # the audit took this input, so the objection is this step's alone
                skipped[name] = str(error)
    adata.uns["sift"]["skipped"] = skipped


def _forecasts(view: AuditView) -> dict[str, Forecast]:
    codes, n_genes = view.groups.codes, view.adata.n_vars
    n_values = int((codes >= 0).sum()) * n_genes
    sizes, kept = (
        np.bincount(codes[(codes >= 0) & rows], minlength=len(view.groups.levels)).tolist()
        for rows in (True, ~view.flagged)
    )
    forecasts = {"aicous": Forecast(None, AICOUS_SECONDS_A_VALUE * n_values)}
    if np.bincount(view.cells[codes >= 0], minlength=1).max() < aicous.SMALLEST_GROUP:
        forecasts["aicous"] = Forecast(f"AICOUS needs a group of {aicous.SMALLEST_GROUP} or more samples.")
    classifying = ("mfmw", "evaluate_audit", "evaluate_removal")
    if not view.factors:
        return forecasts | dict.fromkeys(classifying, Forecast("No groups were given."))
    if view.strata.name:
        return forecasts | dict.fromkeys(classifying, Forecast(f"It cannot work within each '{view.strata.name}'."))
    n_ranked = int(view.adata.var[f"{view.key}_gene_score_all"].notna().sum()) or n_genes
    too_few = sum(size >= FEWEST_IN_GROUP for size in sizes) < 2
    return forecasts | {
        "mfmw": mfmw_forecast(sizes, n_ranked),
        "evaluate_audit": Forecast(
            f"Cross-validation needs two groups of {FEWEST_IN_GROUP} or more samples." if too_few else None,
            NESTED_SECONDS_A_VALUE * n_values,
        ),
        "evaluate_removal": (
            removal_forecast(sizes, kept, n_ranked) if view.flagged.any() else Forecast("No sample is flagged.")
        ),
    }


def _forget(adata: AnnData, key: str, tool: str) -> None:
    """An earlier run's study.h5ad may be the input; its results must not pass for this run's."""
    record = adata.uns.get(key)
    if isinstance(record, Mapping) and record.get("tool") == tool:
        for slot, names in record["fields"].items():
            holder = getattr(adata, slot)
            for name in set(names) & set(holder.keys()):
                del holder[name]
        del adata.uns[key]


def _run_on_some(step: Callable[..., Any], adata: AnnData, rows: Bools, key: str) -> None:
    """The papers' methods have no way to set samples aside, so they get a study without them."""
    layer = adata.uns["sift"]["params"].get("layer")
    values = adata.X if layer is None else adata.layers[layer]
    if adata.isbacked and layer is None and adata.n_obs * adata.n_vars > MOST_VALUES:
        raise SiftError("It cannot leave samples out of a matrix this large that stays on disk.")
    values = values[np.flatnonzero(rows)]
    part = AnnData(
        values if layer is None else None,
        obs=pd.DataFrame(adata.obs)[rows].copy(),
        var=pd.DataFrame(index=adata.var_names),
        layers={} if layer is None else {layer: values},
        uns={"sift_input": adata.uns["sift_input"]},
    )
    step(part)
    record, places = part.uns[key], np.where(rows, np.cumsum(rows) - 1, -1)
    for name in record["fields"]["obs"]:
        found = part.obs[name]
        filler = {"b": False, "i": 0}.get(found.dtype.kind, "not assessed" if name == "mfmw_status" else np.nan)
        adata.obs[name] = pd.api.extensions.take(found.values, places, allow_fill=True, fill_value=filler)
    for name in record["fields"]["obsm"]:
        adata.obsm[name] = part.obsm[name].reset_index(drop=True).reindex(places).set_axis(adata.obs_names)
    for name in record["fields"]["var"]:
        adata.var[name] = part.var[name].values
    adata.uns[key] = record
