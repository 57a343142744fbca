"""Each feature's warm time and peak memory through each interface. Run: python benchmarks/features.py

One process for each interface and size runs the features in turn, and prints a line as each ends.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from measure import PeakMemory, show

import samplesift as ss

ROOT = Path(__file__).resolve().parents[1]
SIZES = [(12, 30_000), (200, 20_000)]
# Python's name, R's, and the arguments after the study.
FEATURES = [
    ("tl.audit", "auditSamples", '"condition"'),
    ("tl.evaluate_audit", "evaluateAudit", '"condition"'),
    ("tl.aicous", "aicous", '"condition"'),
    ("tl.rank_genes", "siftRankGenes", '"condition"'),
    ("tl.evaluate_removal", "evaluateRemoval", '"condition"'),
    ("tl.mfmw", "mfmw", '"condition"'),
    ("report", "siftReport", '"report.html"'),
]
PYTHON = """
import samplesift as ss
for size, genes in [(6, 300), ({size}, {genes})]:
    study = ss.datasets.simulate(size, genes)
    study = ss.r.to_summarized_experiment(study) if {rpy2} else study
    print("ready", flush=True)
"""
PYTHON_CALL = """
    result = ss.{0}(study if "{0}" != "report" or not {rpy2} else ss.r.to_anndata(study), {2})
    study = result if {rpy2} and "{0}" != "report" else study
    print("{0}", flush=True)
"""
R = """
library(samplesift, lib.loc = ".")
for (shape in list(c(6, 300), c({size}, {genes}))) {{
    study <- siftSimulate(shape[1], shape[2])
    cat("ready\\n")
"""
R_CALL = """
    result <- {1}(study, {2})
    if ("{0}" != "report") study <- result
    cat("{0}\\n")
"""


def time_lines(command, folder):
    """Seconds and peak megabytes up to each line of output; a line's last time counts, as the first is a warm-up."""
    environment = {**os.environ, "RETICULATE_PYTHON": sys.executable}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    figures = {}
    with subprocess.Popen(command, cwd=folder, env=environment, text=True, **pipes) as child:
        while True:
            start = time.perf_counter()
            with PeakMemory(child.pid) as peak:
                line = child.stdout.readline().strip()
                seconds = time.perf_counter() - start
            if not line:
                break
            figures[line] = f"{seconds:.2f} s, {peak.bytes / 1e6:.0f} MB"
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return figures


def command_line(size, genes, folder):
    adata = ss.datasets.simulate(size, genes)
    adata.to_df().T.astype(int).to_csv(Path(folder, "counts.tsv"), sep="\t")
    adata.obs[["condition"]].to_csv(Path(folder, "sheet.csv"), index_label="sample")
    command = [sys.executable, "-m", "samplesift", "audit", "counts.tsv", "--samples", "sheet.csv", "--groupby"]
    start = time.perf_counter()
    child = subprocess.Popen([*command, "condition"], cwd=folder, stdout=subprocess.DEVNULL)
    with PeakMemory(child.pid) as peak:
        if child.wait():
            raise subprocess.CalledProcessError(child.returncode, command)
    return f"{time.perf_counter() - start:.2f} s, {peak.bytes / 1e6:.0f} MB"


def run() -> list[dict]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["R", "CMD", "INSTALL", "--no-docs", "-l", folder, ROOT], check=True, capture_output=True)
        for samples, genes in SIZES:
            shape, table = {"size": samples // 2, "genes": genes}, {}
            for name, rpy2 in [("Python", False), ("rpy2", True)]:
                calls = "".join(PYTHON_CALL.format(*feature, rpy2=rpy2) for feature in FEATURES)
                table[name] = time_lines([sys.executable, "-c", PYTHON.format(**shape, rpy2=rpy2) + calls], folder)
            Path(folder, "time.R").write_text(R.format(**shape) + "".join(R_CALL.format(*f) for f in FEATURES) + "}")
            table["R"] = time_lines(["Rscript", "time.R"], folder)
            table["command line"] = {"whole command": command_line(shape["size"], genes, folder)}
            table = pd.DataFrame(table).drop("ready").rename_axis("feature").reset_index()
            rows += [{"study": f"{samples} x {genes:,}", **row} for row in table.to_dict("records")]
    return rows


if __name__ == "__main__":
    show(run())
