"""False alarms and detection for each design of `design_studies`. Run: python benchmarks/designs.py"""

import warnings

import numpy as np
from design_studies import DESIGNS
from measure import show

import samplesift as ss

STUDIES = 100
FIRST_SEED = 1000


def verdicts(build, seed, fault):
    adata, arguments, faults = build(np.random.default_rng(seed), fault)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ss.SiftWarning)
        ss.tl.audit(adata, **arguments)
    return ss.get.flagged(adata)["verdict"].to_dict(), faults


def run() -> list[dict]:
    rows = []
    for build in DESIGNS:
        seeds = range(FIRST_SEED, FIRST_SEED + STUDIES)
        faulty = [verdicts(build, seed, True) for seed in seeds]
        rows.append(
            {
                "design": build.__name__,
                "faultless_flagged": np.mean([bool(verdicts(build, seed, False)[0]) for seed in seeds]),
                "found": np.mean([planted.items() <= found.items() for found, planted in faulty]),
                "bystander_flagged": np.mean([bool(found.keys() - planted.keys()) for found, planted in faulty]),
            }
        )
    return rows


if __name__ == "__main__":
    show(run())
