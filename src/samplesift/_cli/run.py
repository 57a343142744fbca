"""The two commands, from input to output."""

import csv
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

import samplesift as ss
from samplesift._cli.destination import check_destination
from samplesift._cli.job import Job
from samplesift._cli.outputs import write_outputs
from samplesift._cli.steps import run_steps
from samplesift._cli.terminal import collected_warnings
from samplesift._cli.verdicts import print_verdicts, print_written
from samplesift._columns import column, excluded_samples, factor
from samplesift._errors import SiftError, listing
from samplesift._pictures.view import AuditView
from samplesift._workers import checked_jobs


def run_audit(job: Job) -> set[str]:
    """Returns the actions that the audit advises."""
    checked_jobs(job.n_jobs)
    return _run(job, partial(_read, job))


def run_demo(out: Path) -> None:
    _run(Job(out, groupby=["condition"], title="Demo: a simulated study"), _simulate)


def _run(job: Job, load: Callable[[], AnnData]) -> set[str]:
    check_destination(job)
    with collected_warnings() as caught:
        adata = load()
        run_steps(adata, job, _excluded(adata, job.exclude))
        view = AuditView(adata, "sift")
        written = write_outputs(view, job)
        print_verdicts(view, {str(each.message) for each in caught})
    print_written(job.out, written)
    return set(view.actions)


def _read(job: Job) -> AnnData:
    adata = ss.read(job.matrices, samples=job.sheet, **job.reading)
    adata.uns["sift_input"]["files"] = [path.name or path.resolve().name for path in job.inputs]
    for order in job.orders:
        _put_in_order(adata, order)
    return adata


def _simulate() -> AnnData:
    adata = ss.datasets.simulate(12, 4000, n_outliers=1, n_mislabeled=2, n_duplicates=1)
    planted = pd.DataFrame(adata.obs).query("fault != 'ok'")[["fault", "twin"]].itertuples()
    faults = ", ".join(f"{name} ({fault}{twin and f' of {twin}'})" for name, fault, twin in planted)
    adata.uns["sift_input"] = {"format": "simulated", "notes": [f"The study is simulated. Planted faults: {faults}."]}
    return adata


def _excluded(adata: AnnData, given: list[str]) -> list[str]:
    """Each entry is a sample, a true/false column, or samples joined by commas."""
    obs, chosen = pd.DataFrame(adata.obs), np.zeros(adata.n_obs, bool)
    columns = {str(name).strip().casefold() for name in obs.columns}
    for entry in given:
        whole = entry in obs.index or entry.strip().casefold() in columns
        chosen |= excluded_samples(obs, entry if whole else [name.strip() for name in entry.split(",")])
    return list(obs.index[chosen])


def _put_in_order(adata: AnnData, order: str) -> None:
    name, equals, listed = order.partition("=")
    if not equals:
        raise SiftError(f"--order takes a column and its levels, as in --order dose=none,low,high, not '{order}'.")
    obs = pd.DataFrame(adata.obs)
    found = factor(obs, name)
    levels = [level.strip() for level in next(csv.reader([listed], skipinitialspace=True))]
    if sorted(levels) != sorted(found.levels):
        raise SiftError(
            f"--order must name each level of '{found.name}' once. It has {listing(found.levels, 20)}; "
            f"the order given is {listing(levels, 20) or 'empty'}."
        )
    values = pd.Categorical.from_codes(found.codes, found.levels).reorder_categories(levels, ordered=True)
    adata.obs[column(obs, name).name] = values
