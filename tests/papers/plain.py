"""Each method as the paper reads, slowly, from NumPy and scikit-learn. Shares no code with samplesift."""

from math import floor, lgamma, log, sqrt

import numpy as np
from anndata import AnnData
from scipy.stats import ttest_ind
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC


def random_study(seed, sizes, n_genes, effect=1.0):
    random = np.random.default_rng(seed)
    labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    shifts = random.normal(0, effect, (len(sizes), n_genes))
    noise = random.normal(size=(len(labels), n_genes)) * random.uniform(0.5, 1.5, n_genes)
    return random.normal(6, 1, n_genes) + shifts[labels] + noise, labels


def annotated(values, labels):
    adata = AnnData(values)
    adata.obs_names = [f"s{row}" for row in range(len(values))]
    adata.obs["group"] = [f"g{label}" for label in labels]
    return adata


def snr(values, inside):
    a, b = values[inside], values[~inside]
    noise = a.std(axis=0, ddof=1) + b.std(axis=0, ddof=1)
    noise[noise < 1e-9] = noise[noise >= 1e-9].min()
    return (a.mean(axis=0) - b.mean(axis=0)) / noise


def gene_votes(values, inside, sample):
    return snr(values, inside) * (sample - (values[inside].mean(axis=0) + values[~inside].mean(axis=0)) / 2)


def three_neighbours(distances, labels):
    nearest = labels[np.argsort(distances, kind="stable")[:3]].tolist()
    return max(nearest, key=nearest.count)


def informative(values, labels, m):
    groups = np.unique(labels)
    return [np.argsort(-snr(values, labels == group))[: m // len(groups)] for group in groups]


def removal_curves(values, labels, m):
    """Distinction, and whether weighted voting and kNN get each left-out sample wrong."""
    ends = informative(values, labels, m)
    distinction = np.mean([abs(snr(values, labels == group)[genes]) for group, genes in enumerate(ends)])
    wrong = []
    for held, sample in enumerate(values):
        train, known = np.delete(values, held, axis=0), np.delete(labels, held)
        ends = informative(train, known, m)
        both = np.concatenate(ends)
        if len(ends) == 2:
            voted = int(gene_votes(train, known == 0, sample)[both].sum() < 0)
        else:
            voted = np.argmax([gene_votes(train, known == g, sample)[genes].sum() for g, genes in enumerate(ends)])
        r = np.corrcoef(sample[both], train[:, both])[0, 1:]
        wrong.append([voted != labels[held], three_neighbours(-r, known) != labels[held]])
    return distinction, np.array(wrong).T


def specific(values, max_share):
    n_all, order = len(values), np.argsort(values)
    scores = ((values - values.mean()) / values.std(ddof=1))[order]
    trials = []
    for s in range(floor(n_all * max_share) + 1):
        n = n_all - s
        for low in range(s + 1):
            trials.append((n * log(scores[low : low + n].std()) + sqrt(2) * s * lgamma(n + 1) / n, low, n))
    _, low, n = min(trials)
    calls = np.zeros(n_all, int)
    calls[order[:low]], calls[order[low + n :]] = -1, 1
    return calls


def svm(cost, penalty="l2"):
    return LinearSVC(C=cost, penalty=penalty, dual=False, tol=1e-9, max_iter=100_000, random_state=0)


def wrappers_name(train, labels, sample, settings):
    voted = np.argmax([gene_votes(train, labels == group, sample).sum() for group in np.unique(labels)])
    near = three_neighbours(np.linalg.norm(train - sample, axis=1), labels)
    return np.array([voted, near, svm(settings.svm_cost).fit(train, labels).predict([sample])[0]])


def in_turns(lists):
    return list(dict.fromkeys(np.column_stack(lists).ravel().tolist()))


def filtered(values, labels, count):
    filters = (
        lambda inside: snr(values, inside),
        lambda inside: ttest_ind(values[inside], values[~inside], equal_var=False).statistic,
        lambda inside: np.array([roc_auc_score(inside, gene) - 0.5 for gene in values.T]),
    )
    groups = np.unique(labels)
    tops = [[np.argsort(-abs(score(labels == g)).round(9), kind="stable") for g in groups] for score in filters]
    return in_turns([in_turns(each)[:count] for each in tops])


def wrong_and_indecisive(values, labels, settings):
    right = np.array(
        [
            wrappers_name(np.delete(values, held, axis=0), np.delete(labels, held), sample, settings) == labels[held]
            for held, sample in enumerate(values)
        ]
    )
    return (~right).all(axis=1).sum(), (right.any(axis=1) & ~right.all(axis=1)).sum()


def select_genes(values, labels, settings):
    pool = filtered(values, labels, settings.n_filtered)
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    chosen, reached = [], None
    while len(chosen) < min(settings.max_genes, len(pool)):
        scores = {g: wrong_and_indecisive(values[:, [*chosen, g]], labels, settings) for g in pool if g not in chosen}
        best = min(scores.values())
        if len(chosen) >= settings.min_genes and best >= reached:
            break
        tied = [gene for gene in scores if scores[gene] == best]
        weights = svm(settings.l1_cost, "l1").fit(values[:, chosen + tied], labels).coef_
        sizes = dict(zip(tied, abs(weights[:, len(chosen) :]).max(axis=0), strict=True))
        chosen += sorted((gene for gene in tied if sizes[gene] > 1e-3), key=sizes.get, reverse=True) or tied[:1]
        reached = best
    return chosen[: settings.max_genes]


def mfmw(values, labels, settings):
    """The outliers of each round, and the last round's count of each gene."""
    kept, rounds = list(range(len(labels))), []
    while not rounds or rounds[-1]:
        counts, wrong = np.zeros(values.shape[1], int), []
        for held in kept:
            rows = [row for row in kept if row != held]
            genes = select_genes(values[rows], labels[rows], settings)
            counts[genes] += 1
            scaled = ((values - values[rows].mean(axis=0)) / values[rows].std(axis=0))[:, genes]
            if (wrappers_name(scaled[rows], labels[rows], scaled[held], settings) != labels[held]).all():
                wrong.append(held)
        rounds.append(wrong)
        kept = [row for row in kept if row not in wrong]
    return rounds, counts
