"""What following each tool's flags does to a differential test. Run: python benchmarks/advice.py

Fifteen against fifteen samples, a t-test for each gene and Benjamini-Hochberg at 5%. Each cell is the realised false
discovery rate and the power, in percent, averaged over the studies. The oracle drops exactly the damaged samples.
"""

import numpy as np
from design_studies import Biology, named, study
from measure import show
from peers import OUTLIER_PEERS, cleanlab
from scipy import stats

import samplesift as ss

STUDIES = 100
SIGNALS = {"strong": 1.0, "modest": 0.25, "no": 0.0}
FAULTS = ("none", "flipped", "damage", "non-responders")
SIZE = 15
DAMAGED = [2, 3, 28]


def simulate(rng, signal, fault):
    group = np.repeat([0, 1], SIZE)
    biology = Biology(rng, len(group))
    effect, response = biology.effect(signal, 0.1), group.astype(float)
    if fault == "flipped":
        response[[0, 1, -1]] = 1, 1, 0
    if fault == "non-responders":
        response[-4:] = 0
    biology.values += np.outer(response, effect)
    for row in DAMAGED if fault == "damage" else ():
        biology.damage(row, rng.uniform(2, 5))
    return biology.values, group, effect != 0


def outcome(values, group, weights, differential):
    """A weighted least-squares t-test; a weight of zero drops the sample."""
    sides = [weights * (group == side) for side in (0, 1)]
    means = np.array([side @ values / side.sum() for side in sides])
    df = (weights > 0).sum() - 2
    variance = weights @ np.square(values - means[group]) / df * sum(1 / side.sum() for side in sides)
    called = stats.false_discovery_control(2 * stats.t.sf(np.abs(means[1] - means[0]) / np.sqrt(variance), df)) < 0.05
    return (called & ~differential).sum() / max(called.sum(), 1), (called & differential).sum() / max(
        differential.sum(), 1
    )


def choices(values, group, fault):
    obs = ss.tl.audit(study(values, group=named(group)), "group", copy=True).obs
    kept = (obs["sift_action"] != "drop").to_numpy(float)
    weights = {"nothing": np.ones(len(group)), "advice": kept, "sift_weight": obs["sift_weight"].to_numpy()}
    weights["oracle"] = 1.0 - np.isin(range(len(group)), DAMAGED if fault == "damage" else [])
    return weights | {peer.__name__: 1.0 - peer(values, group) for peer in (cleanlab, *OUTLIER_PEERS)}


def run() -> list[dict]:
    rows = []
    for name, signal in SIGNALS.items():
        for fault in FAULTS if signal else ("none", "damage"):
            outcomes = {}
            for seed in range(STUDIES):
                values, group, differential = simulate(np.random.default_rng(seed), signal, fault)
                for choice, weights in choices(values, group, fault).items():
                    enough = min(weights[group == side].astype(bool).sum() for side in (0, 1)) >= 2
                    outcomes.setdefault(choice, []).append(
                        outcome(values, group, weights, differential) if enough else (0, 0)
                    )
            cells = {
                choice: "{:.1f} / {:.0f}".format(*100 * np.mean(each, axis=0)) for choice, each in outcomes.items()
            }
            rows.append({"signal": name, "fault": fault, **cells})
    return rows


if __name__ == "__main__":
    show(run())
