"""Time `samplesift.read` against pandas' faster engine on clean text matrices. The target is a ratio of 1.5."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import samplesift as ss

# Genes, samples, and how many times each reader runs.
SHAPES = {"tall": (30_000, 12, 40), "wide": (20_000, 2_000, 5)}


def write_matrix(path: Path, n_genes: int, n_samples: int, values: str) -> None:
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(3, 2, n_genes), (n_samples, n_genes))
    matrix = counts if values == "counts" else np.log2(counts + 1.5).round(4)
    columns = {"gene": [f"ENSG{gene:011}" for gene in range(n_genes)]}
    columns |= {f"sample_{number}": row for number, row in enumerate(matrix)}
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(delimiter="\t", quoting_style="none"))


def best_times(readers: dict, repeats: int) -> dict[str, np.ndarray]:
    """Give each reader's least wall and CPU time. They take turns, so that a busy moment falls on all alike."""
    times = {name: [] for name in readers}
    for _ in range(repeats):
        for name, reader in readers.items():
            wall, cpu = time.perf_counter(), time.process_time()
            reader()
            times[name].append((time.perf_counter() - wall, time.process_time() - cpu))
    return {name: np.min(runs, axis=0) for name, runs in times.items()}


def run() -> list[dict]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "matrix.tsv")
        for shape, (n_genes, n_samples, repeats) in SHAPES.items():
            for values in ("counts", "decimals"):
                write_matrix(path, n_genes, n_samples, values)
                readers = {
                    engine: partial(pd.read_csv, path, sep="\t", index_col=0, engine=engine)
                    for engine in ("c", "pyarrow")
                }
                times = best_times({**readers, "samplesift": partial(ss.read, path)}, repeats)
                ours, theirs = times["samplesift"], np.minimum(times["c"], times["pyarrow"])
                rows.append(
                    {
                        "case": f"{shape} {n_genes:,} x {n_samples:,}, {values}",
                        "samplesift_s": ours[0],
                        "pandas_s": theirs[0],
                        "ratio": ours[0] / theirs[0],
                        "cpu_ratio": ours[1] / theirs[1],
                    }
                )
    return rows


if __name__ == "__main__":
    print(pd.DataFrame(run()).round(3).to_string(index=False))
