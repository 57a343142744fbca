"""The audit from 2,000 to 20,000 samples of 20,000 genes, beside randomized PCA. Run: python benchmarks/scaling.py"""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import big_study
import numpy as np
from anndata import AnnData
from measure import PeakMemory, best_seconds, show

import samplesift as ss


def at_size(n_samples):
    obs = big_study.sheet(n_samples)
    adata = AnnData(big_study.fill(np.empty((n_samples, big_study.GENES), np.float32), obs), obs=obs)
    with PeakMemory() as peak:
        audit = best_seconds(lambda: ss.tl.audit(adata, "group"), 2)
    from sklearn.decomposition import PCA

    pca = best_seconds(lambda: PCA(50, svd_solver="randomized", random_state=0).fit(adata.X), 1)
    return {
        "samples": n_samples,
        "audit_s": audit,
        "pca_s": pca,
        "audit_over_pca": audit / pca,
        "peak_over_matrix": peak.bytes / adata.X.nbytes,
        "faults": int((obs["fault"] != "ok").sum()),
        "mistakes": big_study.mistakes(adata.obs),
    }


def run() -> list[dict]:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        rows = list(fresh.map(at_size, [2000, 20_000]))
    return [row | {"growth": row["audit_s"] / rows[0]["audit_s"]} for row in rows]


if __name__ == "__main__":
    show(run())
