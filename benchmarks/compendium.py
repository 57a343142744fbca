"""A zarr study of 100,000 samples by 20,000 genes on a two-worker Dask cluster, whole and with a worker killed.

Needs about 4 GB of disk. Run: python benchmarks/compendium.py [SAMPLES]
"""

import os
import signal
import sys
import tempfile
import threading
import time
from pathlib import Path

import anndata as ad
import big_study
import pandas as pd
import zarr
from dask.distributed import Client, LocalCluster
from measure import PeakMemory, show

import samplesift as ss


def write(path, n_samples):
    obs = big_study.sheet(n_samples)
    ad.AnnData(obs=obs, var=pd.DataFrame(index=[f"g{gene}" for gene in range(big_study.GENES)])).write_zarr(path)
    store = zarr.open_group(path, mode="a", use_consolidated=False)
    shape, chunks = (n_samples, big_study.GENES), (big_study.BLOCK, big_study.GENES)
    matrix = store.create_array("X", shape=shape, chunks=chunks, dtype="float32")
    matrix.attrs.update({"encoding-type": "array", "encoding-version": "0.2.0"})
    big_study.fill(matrix, obs)
    zarr.consolidate_metadata(store.store)


def audit(path, kill_after=None):
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with PeakMemory() as peak, LocalCluster(**options) as cluster, Client(cluster) as client:
        workers = set(client.run(os.getpid).values())
        if kill_after:
            threading.Timer(kill_after, os.kill, (min(workers), signal.SIGKILL)).start()
        start = time.perf_counter()
        adata = ss.read(path, backed=True)
        ss.tl.audit(adata, "group")
        seconds = time.perf_counter() - start
        lost = len(workers - set(client.run(os.getpid).values()))
    figures = {"seconds": seconds, "peak_gib": peak.bytes / 2**30, "mistakes": big_study.mistakes(adata.obs)}
    return adata, {"samples": adata.n_obs, "workers_killed": lost, **figures}


def run(n_samples=100_000) -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "study.zarr")
        write(path, n_samples)
        whole, first = audit(path)
        disturbed, second = audit(path, kill_after=first["seconds"] / 3)
    return [first, second | {"same_result": whole.obs.equals(disturbed.obs) and whole.var.equals(disturbed.var)}]


if __name__ == "__main__":
    show(run(*map(int, sys.argv[1:])))
