"""What a warm call from R, or on an R object through rpy2, costs beyond the same call in Python.

The two of a pair run by turns in one process, on the same 20,000 by 200 study, so they share whatever else the machine
is doing. Run: python benchmarks/r_bridge.py
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[1]
N_GENES, GROUP_SIZE, REPEATS = 20_000, 100, 7
TOOLS = {"audit": "auditSamples", "aicous": "aicous", "rank_genes": "siftRankGenes"}
R_CODE = """
library(samplesift, lib.loc = ".")
ss <- siftPython()
adata <- ss$datasets$simulate({size}L, {genes}L)
seconds <- function(code) system.time(suppressMessages(code))[["elapsed"]]
for (class in c("SummarizedExperiment", "ExpressionSet")) {{
    study <- siftSimulate({size}, {genes}, as = class)
    tools <- list({tools})
    for (name in names(tools)) for (turn in 0:{repeats}) {{
        python <- seconds(ss$tl[[name]](adata, "condition"))
        r <- seconds(tools[[name]](study, "condition"))
        if (turn > 0) writeLines(paste(name, class, python, r, sep = ","))
    }}
}}
"""


def from_r():
    tools = ", ".join(f"{name} = {r_name}" for name, r_name in TOOLS.items())
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["R", "CMD", "INSTALL", "--no-docs", f"--library={folder}", ROOT], check=True, capture_output=True
        )
        Path(folder, "time.R").write_text(R_CODE.format(size=GROUP_SIZE, genes=N_GENES, repeats=REPEATS, tools=tools))
        environment = {**os.environ, "RETICULATE_PYTHON": sys.executable}
        output = subprocess.check_output(["Rscript", "time.R"], cwd=folder, env=environment, text=True)
    for name, container, python, r in csv.reader(output.splitlines()):
        yield (name, f"R, {container}"), float(python), float(r)


def through_rpy2():
    import samplesift as ss

    def seconds(name, study):
        start = time.perf_counter()
        getattr(ss.tl, name)(study, "condition")
        return time.perf_counter() - start

    adata = ss.datasets.simulate(GROUP_SIZE, N_GENES)
    experiment = ss.r.to_summarized_experiment(adata)
    for name in TOOLS:
        turns = [(seconds(name, adata), seconds(name, experiment)) for _ in range(REPEATS + 1)]
        for python, bridged in turns[1:]:
            yield (name, "rpy2, SummarizedExperiment"), python, bridged


def run() -> list[dict]:
    timings = {}
    for case, python, bridged in [*from_r(), *through_rpy2()]:
        timings.setdefault(case, []).append((python, bridged))
    return [
        {
            "tool": name,
            "called from": route,
            "Python (s)": round(median(python for python, _ in turns), 3),
            "bridged (s)": round(median(bridged for _, bridged in turns), 3),
            "extra (s)": round(median(bridged - python for python, bridged in turns), 3),
        }
        for (name, route), turns in timings.items()
    ]


if __name__ == "__main__":
    import pandas as pd

    print(pd.DataFrame(run()).to_string(index=False))
