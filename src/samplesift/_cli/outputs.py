"""Write a run's files, all together or not at all."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from samplesift._cli import summaries
from samplesift._cli.destination import MARKS, check_destination
from samplesift._cli.job import Job
from samplesift._cli.stores import write_study
from samplesift._cli.tables import write_matrix, write_table
from samplesift._pictures.companions import DEFAULT_KEYS
from samplesift._pictures.view import AuditView
from samplesift._report.page import write_page
from samplesift._staging import staged

STORES = ("h5ad", "zarr")


def write_outputs(view: AuditView, job: Job) -> list[str]:
    """Returns the files' names."""
    adata = view.adata
    check_destination(job)  # again, as a run can be long
    with staged(job.out, stale=MARKS) as folder:
        write_page(view, folder / "report.html", job.title)
        write_table(folder / "samples.tsv", view.obs, "sample")
        write_table(folder / "genes.tsv", pd.DataFrame(adata.var), "gene")
        _write_json(folder / "summary.json", summaries.summary(view))
        _write_json(folder / "samplesift_mqc.json", summaries.multiqc(view))
        write_study(folder / "study.h5ad", adata)
        if job.write_kept:
            _write_kept(view, folder)
        return [name for name in MARKS if (folder / name).exists()]


def _write_kept(view: AuditView, folder: Path) -> None:
    adata, kept = view.adata, np.flatnonzero(view.actions != "drop")
    records = [
        view.record,
        *(adata.uns[key] for tool, key in DEFAULT_KEYS.items() if tool not in view.record["skipped"]),
    ]
    results = {name for record in records for name in record["fields"]["obs"]} - {"sift_weight"}
    write_table(folder / "kept_samples.tsv", view.obs.drop(columns=list(results)).iloc[kept], "sample")
    if adata.uns["sift_input"]["format"] in STORES:
        write_study(folder / "kept_study.h5ad", adata, kept)
    else:
        write_matrix(folder / "kept_matrix.tsv", adata, kept)


def _write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=1, allow_nan=False) + "\n", encoding="ascii")
