"""Time the command line against `python -c "import scanpy"`. The target for a small audit is a ratio of 2."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import samplesift as ss

REPEATS = 5
SAMPLESIFT = [sys.executable, "-m", "samplesift"]
BASELINE = "import scanpy"
COMMANDS = {
    BASELINE: [sys.executable, "-c", BASELINE],
    "samplesift --help": [*SAMPLESIFT, "--help"],
    "samplesift audit, 12 x 30,000": [*SAMPLESIFT, "audit", "counts.tsv", "--samples=sheet.csv", "--groupby=condition"],
}


def timed(command: list[str], folder: str) -> tuple[float, float]:
    """Give the wall and CPU seconds."""
    wall, before = time.perf_counter(), os.times()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - wall, cpu


def run() -> list[dict]:
    # Two faults, so that every step runs and the report has evidence to draw.
    study = ss.datasets.simulate(6, 30_000)
    with tempfile.TemporaryDirectory() as folder:
        study.to_df().T.astype(int).to_csv(Path(folder, "counts.tsv"), sep="\t", index_label="gene")
        study.obs[["condition"]].to_csv(Path(folder, "sheet.csv"), index_label="sample")
        # The commands take turns, so that a busy moment falls on all alike; the first round fills the caches.
        rounds = [[timed(command, folder) for command in COMMANDS.values()] for _ in range(1 + REPEATS)]
    best = dict(zip(COMMANDS, np.min(rounds[1:], axis=0), strict=True))
    wall, cpu = best.pop(BASELINE)
    return [
        {"case": case, "samplesift_s": ours[0], "scanpy_s": wall, "ratio": ours[0] / wall, "cpu_ratio": ours[1] / cpu}
        for case, ours in best.items()
    ]


if __name__ == "__main__":
    print(pd.DataFrame(run()).round(2).to_string(index=False))
