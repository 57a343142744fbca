"""Write docs/papers.md: each published table, figure and number beside samplesift's. Takes a few minutes.

The cohorts that check MFMW's defaults are read from `$SAMPLESIFT_DATA/cohorts`; the page's text is papers.md.jinja.
"""

import os
import sys
import warnings
from pathlib import Path

import anndata as ad
import jinja2
import numpy as np
import pandas as pd
import papers_published as published
from matplotlib.figure import Figure

import samplesift as ss

HERE = Path(__file__).resolve().parent
DOCS = HERE.parent / "docs"
COHORTS = ("khan", "christensen", "singh", "sorlie", "gravier", "pomeroy")
CLEAR_COHORTS = COHORTS[:3]
FLIPPED_SHARE, DRAWS, SIMULATIONS = 0.05, 3, 40


def table(rows: list[dict]) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def names(items) -> str:
    return ", ".join(sorted(map(str, items), key=lambda name: (name.rstrip("0123456789"), len(name), name))) or "none"


def flagged(adata: ad.AnnData, column: str) -> set[str]:
    return set(adata.obs_names[adata.obs[column]])


def by_serial(adata: ad.AnnData) -> pd.DataFrame:
    return adata.var.set_axis(np.arange(1, adata.n_vars + 1))


def aicous_facts(colon: ad.AnnData, leukemia: ad.AnnData) -> dict:
    ss.tl.aicous(colon, "label")
    ss.tl.aicous(colon, "label", metric="euclidean", key_added="euclidean")
    ss.tl.aicous(leukemia, "label")
    distance, found = colon.obs["aicous_distance"], flagged(colon, "aicous_outlier")
    search = ss.get.aicous_search(colon).assign(paper=[*published.SEARCH["normal"], *published.SEARCH["tumor"]])
    return {
        "colon": names(found),
        "euclidean": names(flagged(colon, "euclidean_outlier")),
        "leukemia": ", ".join(f"{s} ({leukemia.obs['label'][s]})" for s in sorted(flagged(leukemia, "aicous_outlier"))),
        "distance_gap": max(abs(distance[name] - d) for name, d in published.DISTANCES.items()),
        "u_gap": (search["u"] - search["paper"]).abs().max(),
        "table1": table(
            [{"Sample": s, "Paper": f"{d:.3f}", "Here": f"{distance[s]:.4f}"} for s, d in published.DISTANCES.items()]
        ),
        "table2": table(
            [
                {"Group": row.group, "Outliers": row.n_outliers, "Paper": f"{row.paper:.2f}", "Here": f"{row.u:.3f}"}
                for row in search.itertuples()
            ]
        ),
        "table3": table(
            [
                {"Report": report, "Its outliers": names(theirs), "Also named here": names(found & set(theirs))}
                for report, theirs in published.OTHER_REPORTS.items()
            ]
        ),
    }


def gene_facts(colon: ad.AnnData) -> dict:
    facts, tops, columns = {}, {}, []
    for samples, exclude in (("all", None), ("kept", published.SEVEN)):
        ss.tl.rank_genes(colon, "label", exclude=exclude)
        scores, paper = by_serial(colon)["snr_score"], pd.Series(published.GENES[samples])
        tops[samples] = {*scores.nlargest(25).index, *scores.nsmallest(25).index}
        facts[samples] = {
            "gap": (scores[paper.index] - paper).abs().max(),
            "shared": len(tops[samples] & set(paper.index)),
            "only_paper": [f"{gene} ({scores[gene]:.4f})" for gene in set(paper.index) - tops[samples]],
            "only_here": [f"{gene} ({scores[gene]:.4f})" for gene in tops[samples] - set(paper.index)],
        }
        columns.append([(gene, f"{score:.3f}", f"{scores[gene]:.3f}") for gene, score in paper.items()])
    heads = ("Gene, all samples", "Paper", "Here", "Gene, without the seven", "Paper's", "Ours")
    facts["table4"] = table(
        [dict(zip(heads, (*left, *right), strict=True)) for left, right in zip(*columns, strict=True)]
    )
    changes = (
        ("Leave the list", set(published.LEAVING), tops["all"] - tops["kept"]),
        ("Enter it", set(published.ENTERING), tops["kept"] - tops["all"]),
    )
    facts["table5"] = table(
        [
            {"Genes that": what, "In both": names(a & b), "Paper only": names(a - b), "Here only": names(b - a)}
            for what, a, b in changes
        ]
    )
    return facts


def removal_facts(colon: ad.AnnData) -> dict:
    ss.tl.evaluate_removal(colon, "label", exclude=published.SEVEN)
    facts = {}
    for measure, rows in ss.get.removal_curves(colon).set_index("n_genes").groupby("measure", observed=True):
        above_99 = rows["kept"] > rows["random_q99"]
        facts[measure] = {
            "at_50": rows.loc[50],
            "mean": rows[["all", "kept"]].mean(),
            "gain": 100 * (rows["kept"] - rows["all"]).mean(),
            "above_99_until": rows.index[above_99.cummin()].max(),
            "above_99": names(rows.index[above_99]),
            "above_95": int((rows["kept"] > rows["random_q95"]).loc[:1200].sum()),
        }
    paper = dict.fromkeys(["N8", "N34", "N36", "T2", "T37"], "near 100%") | dict.fromkeys(["T6", "N2"], "near 0")
    rows = []
    for sample, said in (paper | {"N1": "0% at m = 50, 74.1% at 2,000"}).items():
        rates = {name: colon.obsm[f"removal_{key}_error"].loc[sample] for name, key in (("WV", "wv"), ("kNN", "knn"))}
        ours = {name: f"{r['50']:.0%}, {r.mean():.0%}, {r['2000']:.0%}" for name, r in rates.items()}
        rows.append({"Sample": sample, "Paper": said, **ours})
    return facts | {"figure3": table(rows)}


def draw(colon: ad.AnnData) -> None:
    figure = Figure(figsize=(11, 12), layout="constrained")
    axes = figure.subplots(3, 2)
    ss.pl.aicous_search(colon, ax=axes[0, 0]).set_title("Table 2")
    ss.pl.removal_distinction(colon, ax=axes[0, 1]).set_title("Figure 1")
    for column, classifier in enumerate(("wv", "knn")):
        for number, plot in ((2, ss.pl.removal_accuracy), (3, ss.pl.removal_errors)):
            ax = plot(colon, classifier, ax=axes[number - 1, column])
            ax.set_title(f"Figure {number}: {ax.get_title().lower()}")
    figure.savefig(DOCS / "papers.png", dpi=90)


def mfmw_facts(adata: ad.AnnData, paper: dict) -> dict:
    ss.tl.mfmw(adata, "label")
    genes, rounds = by_serial(adata), ss.get.mfmw_rounds(adata)
    check = ss.get.mfmw_check(adata).set_index("wrapper").loc["majority"]
    theirs, ours = set().union(*paper["rounds"]), flagged(adata, "mfmw_outlier")
    counts = genes.sort_values("mfmw_rank")["mfmw_count"]
    by_round = [names(adata.obs_names[adata.obs["mfmw_round"] == number]) for number in rounds["round"]]
    rows = (
        ("Outliers, by round", "; ".join(map(names, paper["rounds"])), "; ".join(by_round)),
        ("Confirmed by the final genes", "all", names(flagged(adata, "mfmw_confirmed"))),
        ("Most frequent genes (serial: folds)", *(_counted(each) for each in (paper["counts"], counts[:10]))),
        ("The paper's genes here", "", _counted(counts[list(paper["counts"])])),
        ("Genes that any fold chose", paper["n_chosen"], (counts > 0).sum()),
        ("Final genes", paper["n_final"], genes["mfmw_selected"].sum()),
        ("Accuracy as labelled", f"{paper['as_labelled']:.2%}", f"{check['as_labelled']:.2%}"),
        ("Accuracy relabelled", f"{paper['relabelled']:.2%}", f"{check['relabelled']:.2%}"),
    )
    return {
        "table": table([dict(zip(("", "Paper", "Here"), row, strict=True)) for row in rows]),
        "shared": len(theirs & ours),
        "missed": {name: adata.obs["mfmw_status"][name] for name in sorted(theirs - ours)},
        "others": names(ours - theirs),
        "genes_per_fold": rounds["genes_per_fold"].iloc[-1],
    }


def _counted(counts) -> str:
    return ", ".join(f"{gene}: {count}" for gene, count in counts.items())


def mfmw_with(adata: ad.AnnData, codes: np.ndarray) -> np.ndarray:
    adata.obs["tried"] = pd.Categorical(codes)
    ss.tl.mfmw(adata, "tried", scale="log")
    return adata.obs["mfmw_outlier"].to_numpy()


def cohort_row(name: str, path: Path) -> dict:
    adata, random = ad.read_h5ad(path), np.random.default_rng(0)
    codes = adata.obs["label"].cat.codes.to_numpy()
    n_groups, n_flipped = codes.max() + 1, round(FLIPPED_SHARE * len(codes))
    before = mfmw_with(adata, codes)
    row = {
        "Cohort": f"{name.capitalize()}, {adata.n_obs} samples in {n_groups} groups",
        "Accuracy in round 1": f"{ss.get.mfmw_rounds(adata)['accuracy'][0]:.0%}",
        "As labelled": f"{before.sum()} ({adata.uns['mfmw']['stop']})",
        "Flipped labels found": "",
        "New false outliers": "",
    }
    if name in CLEAR_COHORTS:
        found, false = np.zeros((2, 2), int)
        for _ in range(DRAWS):
            flipped = np.isin(np.arange(len(codes)), random.choice(len(codes), n_flipped, replace=False))
            outlier = mfmw_with(adata, (codes + flipped * random.integers(1, n_groups, len(codes))) % n_groups)
            both = np.array([outlier, adata.obs["mfmw_confirmed"]])
            found, false = found + (both & flipped).sum(axis=1), false + (both & ~flipped & ~before).sum(axis=1)
        row |= {
            "Flipped labels found": f"{found[0]} of {DRAWS * n_flipped} ({found[1]})",
            "New false outliers": f"{false[0]} ({false[1]})",
        }
    shuffled = mfmw_with(adata, random.permutation(codes))
    return row | {"Labels shuffled": f"{shuffled.sum()} ({adata.uns['mfmw']['stop']})"}


def simulated_row(size: int) -> dict:
    def studies(**options):
        return (ss.datasets.simulate(size, n_outliers=0, rng=seed, **options) for seed in range(SIMULATIONS))

    def named(tool, adata):
        tool(adata, "condition", key_added="tried")
        return adata.obs["tried_outlier"]

    def alarms(tool, **options):
        return sum(named(tool, adata).any() for adata in studies(n_mislabeled=0, **options))

    return {
        "Samples": f"{size} and {size}",
        "AICOUS, no fault": alarms(ss.tl.aicous),
        "MFMW, no fault": alarms(ss.tl.mfmw),
        "MFMW, no signal": alarms(ss.tl.mfmw, effect=0),
        "MFMW finds one wrong label": sum(named(ss.tl.mfmw, a)[a.obs["fault"] != "ok"].all() for a in studies()),
    }


def main() -> None:
    folder = Path(os.environ.get("SAMPLESIFT_DATA", "")) / "cohorts"
    paths = {name: folder / f"{name}.h5ad" for name in COHORTS}
    if missing := [str(path) for path in paths.values() if not path.is_file()]:
        sys.exit(f"Set SAMPLESIFT_DATA to the folder of public studies. Missing: {', '.join(missing)}")
    warnings.simplefilter("ignore", ss.SiftWarning)
    colon, leukemia = ss.datasets.colon(), ss.datasets.leukemia()
    facts = {
        "aicous": aicous_facts(colon, leukemia),
        "genes": gene_facts(colon),
        "removal": removal_facts(colon),
        "colon": mfmw_facts(colon, published.MFMW["colon"]),
        "leukemia": mfmw_facts(leukemia, published.MFMW["leukemia"]),
        "cohorts": table([cohort_row(name, path) for name, path in paths.items()]),
        "simulated": table([simulated_row(size) for size in (6, 10, 20)]),
        "seven": names(published.SEVEN),
        "draws": DRAWS,
        "flipped_share": FLIPPED_SHARE,
        "simulations": SIMULATIONS,
    }
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined, keep_trailing_newline=True)
    environment.filters["to"] = format
    template = environment.from_string((HERE / "papers.md.jinja").read_text(encoding="utf-8"))
    (DOCS / "papers.md").write_text(template.render(facts), encoding="utf-8")
    draw(colon)


if __name__ == "__main__":
    main()
