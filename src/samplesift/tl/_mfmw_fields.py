"""What MFMW found, as fields and tables."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from samplesift._core.arrays import Bools, Ints
from samplesift._core.mfmw.rounds import (
    STOPS,
    Screening,
    confirmed_outliers,
    leave_one_out,
    majority,
    rank_by_frequency,
)
from samplesift._core.mfmw.settings import Settings, names_of_members
from samplesift._errors import counted, listing
from samplesift._results import Results
from samplesift.tl._training_set import TrainingSet

STATUSES = ["not assessed", "right", "wrong", "indecisive"]


def mfmw_results(prefix: str, training: TrainingSet, settings: Settings, found: Screening) -> Results:
    study, codes, outlier = training.study, training.codes, found.removed_in > 0
    wrappers = names_of_members(settings.wrappers)
    params = asdict(replace(settings, filters=tuple(names_of_members(settings.filters)), wrappers=tuple(wrappers)))
    last_named = np.empty((len(codes), len(wrappers)), np.int64)
    for each in found.rounds if found.stop == "converged" else found.rounds[:1]:
        last_named[each.samples] = each.named
    relabelled = np.where(outlier, majority(last_named), codes)
    status = pd.Categorical.from_codes(training.per_sample(_ballots(last_named, codes), 0), STATUSES)
    suggested = training.group_names(training.per_sample(np.where(outlier, relabelled, -1), -1))
    confirmed = confirmed_outliers(training.values, codes, found, settings)
    ranks = np.full(len(found.counts), np.nan)
    ranks[found.ranked] = np.arange(1, len(found.ranked) + 1)

    results = Results("mfmw", prefix, study, params)
    results.obs["outlier"] = training.per_sample(outlier, False), "MFMW names the sample an outlier"
    results.obs["confirmed"] = training.per_sample(confirmed, False), "An outlier that the final genes also misclassify"
    results.obs["round"] = training.per_sample(found.removed_in, 0), "The round that removed the sample; 0 for none"
    results.obs["status"] = status, "The wrappers' last vote on the left-out sample: all right, all wrong, or split"
    results.obs["suggested"] = suggested, "The group that the wrappers take an outlier for"
    results.var["count"] = training.per_gene(found.counts, 0), "How many folds of the last round chose the gene"
    results.var["rank"] = training.per_gene(ranks), "Rank by that count; NaN for a gene that no fold chose"
    results.var["selected"] = training.per_gene(ranks <= found.n_final, False), "In MFMW's final set of genes"
    results.uns.update(
        stop=found.stop,
        summary=_summary(training, found, confirmed),
        rounds=_rounds(training, found),
        votes=_votes(training, found, wrappers),
        genes=_genes(training, found),
        check=_check(training, found, settings, relabelled),
    )
    return results


def _ballots(named: Ints, codes: Ints) -> Ints:
    """Positions in STATUSES."""
    right = named == codes[:, None]
    return right.any(axis=1) + 2 * (~right).any(axis=1)


def _summary(training: TrainingSet, found: Screening, confirmed: Bools) -> str:
    """Also warns, where MFMW could not do its job."""
    study = training.study
    if found.stop != "converged":
        study.warn(STOPS[found.stop])
        return STOPS[found.stop]
    if found.confused:
        pairs = sorted(" and ".join(sorted(training.group_names(np.array(pair)))) for pair in found.confused)
        study.warn(f"MFMW finds too little signal to judge labels between these groups: {listing(pairs)}.")
    outliers = study.sample_names[np.sort(training.rows[found.removed_in > 0])]
    named = f"{counted(len(outliers), 'outlier')} ({listing(outliers, 12)})" if len(outliers) else "no outlier"
    text = f"MFMW names {named} in {counted(len(found.rounds), 'round')}, and selects {counted(found.n_final, 'gene')}."
    doubtful = study.sample_names[np.sort(training.rows[(found.removed_in > 0) & ~confirmed])]
    return f"{text} Those genes do not confirm {listing(doubtful, 12)}." if len(doubtful) else text


def _rounds(training: TrainingSet, found: Screening) -> pd.DataFrame:
    table = []
    for number, each in enumerate(found.rounds, 1):
        labels = training.codes[each.samples]
        tally = np.bincount(_ballots(each.named, labels), minlength=len(STATUSES))
        removed = training.study.sample_names[np.sort(training.rows[found.removed_in == number])]
        table.append(
            {
                "round": number,
                "n_samples": len(labels),
                **{f"n_{status}": tally[STATUSES.index(status)] for status in STATUSES[1:]},
                "accuracy": (majority(each.named) == labels).mean(),
                "genes_per_fold": np.mean([len(genes) for genes in each.genes]),
                "removed": ", ".join(removed),
            }
        )
    return pd.DataFrame(table)


def _votes(training: TrainingSet, found: Screening, wrappers: list[str]) -> pd.DataFrame:
    numbers = np.repeat(np.arange(1, len(found.rounds) + 1), [len(each.samples) for each in found.rounds])
    samples = np.concatenate([each.samples for each in found.rounds])
    order = np.lexsort((training.rows[samples], numbers))
    samples, named = samples[order], np.vstack([each.named for each in found.rounds])[order]
    return pd.DataFrame(
        {
            "round": numbers,
            "sample": np.asarray(training.study.sample_names[training.rows[samples]], object),
            "label": training.group_names(training.codes[samples]),
            "status": pd.Categorical.from_codes(_ballots(named, training.codes[samples]), STATUSES),
            **{name: training.group_names(column) for name, column in zip(wrappers, named.T, strict=True)},
        }
    )


def _genes(training: TrainingSet, found: Screening) -> pd.DataFrame:
    """Every round's counts, most frequent first."""
    study, tables = training.study, []
    for number, each in enumerate(found.rounds, 1):
        counts, ranked = rank_by_frequency(each.genes, len(found.counts))
        names = np.asarray(study.gene_names[study.matrix.genes[training.columns[ranked]]], object)
        tables.append(pd.DataFrame({"round": number, "gene": names, "count": counts[ranked]}))
    return pd.concat(tables, ignore_index=True)


def _check(training: TrainingSet, found: Screening, settings: Settings, relabelled: Ints) -> pd.DataFrame:
    values, accuracy = training.values[:, found.final_genes], {}
    for name, labels in (("as_labelled", training.codes), ("relabelled", relabelled)):
        named = leave_one_out(values, labels, len(training.groups), settings)
        accuracy[name] = (np.column_stack([named, majority(named)]) == labels[:, None]).mean(axis=0)
    return pd.DataFrame({"wrapper": [*names_of_members(settings.wrappers), "majority"], **accuracy})
