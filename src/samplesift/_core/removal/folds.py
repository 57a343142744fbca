"""Leave-one-out weighted voting and kNN for every number of genes at once, the genes ranked again in each fold.

Each group brings its `cuts[c]` genes of highest P. Sums run down that ranking, so all cuts cost one pass.
"""

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.compiled import compiled, neighbours_vote

BINS = 2048
SHORT_RUN = 24


@compiled
def classify_folds(
    by_sample: Floats, by_gene: Floats, codes: Ints, member: Bools, cuts: Ints, folds: Ints, distinction: Floats
) -> Bools:
    """Hold out each of `folds` from the samples in `member`.

    `by_sample` is samples by genes, centred on each gene; `by_gene` is genes by samples, centred on each sample.
    Returns folds by (weighted voting, kNN) by cuts, true for a mistake. The fold -1 holds out nothing, and fills in
    `distinction` with S for each cut.
    """
    n_samples, n_genes = by_sample.shape
    count, total, squares = _group_sums(by_sample, codes, member)
    n_groups = len(count) - 1
    n_rankings = 1 if n_groups == 2 else n_groups
    scores, offsets = np.empty((n_rankings, n_genes)), np.empty((n_rankings, n_genes))
    orders = np.empty((n_rankings, n_genes), np.uint32)
    noise, bins = np.empty(n_genes), np.empty(n_genes, np.uint32)
    starts = np.empty(BINS + 1, np.uint32)
    picked = np.empty(n_groups * cuts[-1], np.uint32)
    distances = np.empty(n_samples)
    wrong = np.zeros((len(folds), 2, len(cuts)), np.bool_)

    for fold in range(len(folds)):
        held = folds[fold]
        own = codes[held] if held >= 0 else -1
        for group in range(n_rankings):
            _score(count, total, squares, group, by_sample[held], own, scores[group], offsets[group], noise)
            _rank(scores[group], cuts, n_groups == 2, orders[group], bins, starts)
        vote, sums = np.zeros(n_groups), np.zeros((3, n_samples))
        strength, done = 0.0, 0
        for cut in range(len(cuts)):
            n_picked = 0
            for group in range(n_groups):
                mirrored = group >= n_rankings
                ranking = 0 if mirrored else group
                cast = 0.0
                for place in range(done, cuts[cut]):
                    gene = orders[ranking, n_genes - 1 - place if mirrored else place]
                    cast += scores[ranking, gene] * offsets[ranking, gene]
                    strength += abs(scores[ranking, gene])
                    picked[n_picked] = gene
                    n_picked += 1
                vote[group] += -cast if mirrored else cast
            done = cuts[cut]
            if held < 0:
                distinction[cut] = strength / (done * n_groups)
                continue
            _add_genes(by_gene, picked, n_picked, held, sums[0], sums[1], sums[2])
            _distances(sums[0], sums[1], sums[2], done * n_groups, held, member, distances)
            winner = 0
            for group in range(n_groups):
                winner = group if vote[group] > vote[winner] else winner
            wrong[fold, 0, cut] = winner != own
            wrong[fold, 1, cut] = neighbours_vote(distances, codes) != own
    return wrong


@compiled
def _group_sums(by_sample: Floats, codes: Ints, member: Bools) -> tuple[Floats, Floats, Floats]:
    """Each group's count, sums and sums of squares; the last row is of all groups."""
    n_groups, n_genes = 0, by_sample.shape[1]
    for code in codes:
        n_groups = max(n_groups, code + 1)
    count, total, squares = np.zeros(n_groups + 1), np.zeros((n_groups + 1, n_genes)), np.zeros((n_groups + 1, n_genes))
    for sample in range(len(codes)):
        if member[sample]:
            group = codes[sample]
            count[group] += 1
            for gene in range(n_genes):
                total[group, gene] += by_sample[sample, gene]
                squares[group, gene] += by_sample[sample, gene] ** 2
    for group in range(n_groups):
        count[n_groups] += count[group]
        for gene in range(n_genes):
            total[n_groups, gene] += total[group, gene]
            squares[n_groups, gene] += squares[group, gene]
    return count, total, squares


@compiled
def _score(
    count: Floats,
    total: Floats,
    squares: Floats,
    group: int,
    held: Floats,
    own: int,
    scores: Floats,
    offsets: Floats,
    noise: Floats,
) -> None:
    """`signal_to_noise` of a group against the rest without the held sample, and that sample's x - midpoint."""
    inside, outside = 1.0 if own == group else 0.0, 1.0 if own >= 0 and own != group else 0.0
    n_a, n_b = count[group] - inside, count[-1] - count[group] - outside
    share_a, share_b, spread_a, spread_b = 1 / n_a, 1 / n_b, 1 / (n_a - 1), 1 / (n_b - 1)
    total_a, squares_a, total_all, squares_all = total[group], squares[group], total[-1], squares[-1]
    for gene in range(len(held)):
        x = held[gene]
        sum_a, sum_b = total_a[gene] - inside * x, total_all[gene] - total_a[gene] - outside * x
        scatter_a = squares_a[gene] - inside * x * x - sum_a * sum_a * share_a
        scatter_b = squares_all[gene] - squares_a[gene] - outside * x * x - sum_b * sum_b * share_b
        rounding = 1e-12 * squares_all[gene]
        sd_a = np.sqrt(scatter_a * spread_a if scatter_a > rounding else 0.0)
        sd_b = np.sqrt(scatter_b * spread_b if scatter_b > rounding else 0.0)
        noise[gene] = sd_a + sd_b
    n_silent = 0
    for gene in range(len(held)):
        mean_a = (total_a[gene] - inside * held[gene]) * share_a
        mean_b = (total_all[gene] - total_a[gene] - outside * held[gene]) * share_b
        offsets[gene] = held[gene] - (mean_a + mean_b) / 2
        scores[gene] = (mean_a - mean_b) / (noise[gene] if noise[gene] > 0 else 1.0)
        n_silent += noise[gene] == 0
    if 0 < n_silent < len(held):
        least = np.inf
        for gene in range(len(held)):
            least = noise[gene] if 0 < noise[gene] < least else least
        for gene in range(len(held)):
            scores[gene] /= least if noise[gene] == 0 else 1.0


@compiled
def _rank(scores: Floats, cuts: Ints, both_ends: bool, order: Ints, bins: Ints, starts: Ints) -> None:
    """Order genes by falling score, exactly only where a cut falls: a counting sort, and then the bins at the cuts."""
    n_genes = len(scores)
    typical = 1e-300
    for gene in range(n_genes):
        typical += abs(scores[gene])
    typical *= 2 / n_genes
    for gene in range(n_genes):
        bins[gene] = np.int32((1 - scores[gene] / (typical + abs(scores[gene]))) * (BINS / 2 - 1))
    for each in range(BINS + 1):
        starts[each] = 0
    for gene in range(n_genes):
        starts[bins[gene]] += 1
    running = 0
    for each in range(BINS + 1):
        running += starts[each]
        starts[each] = running
    for gene in range(n_genes - 1, -1, -1):
        starts[bins[gene]] -= 1
        order[starts[bins[gene]]] = gene
    for end in range(2 if both_ends else 1):
        last = BINS
        for cut in cuts:
            place = n_genes - cut if end else cut
            split = int(bins[order[min(place, n_genes - 1)]])
            if split != last and starts[split] < place:
                _sort_run(scores, order, starts[split], starts[split + 1])
                last = split


@compiled
def _sort_run(scores: Floats, order: Ints, start: int, stop: int) -> None:
    """Shell sort, ties in the genes' order. Runs are short, and NumPy's sorts would double the time to compile."""
    gap = 1
    while gap * SHORT_RUN < stop - start:
        gap = 3 * gap + 1
    while gap:
        for place in range(start + gap, stop):
            gene, slot = order[place], place
            while slot - gap >= start:
                ahead = order[slot - gap]
                if scores[ahead] > scores[gene] or (scores[ahead] == scores[gene] and ahead < gene):
                    break
                order[slot] = ahead
                slot -= gap
            order[slot] = gene
        gap //= 3


@compiled
def _add_genes(
    by_gene: Floats, genes: Ints, n_genes: int, held: int, total: Floats, squares: Floats, products: Floats
) -> None:
    """Add genes to each sample's sums for Pearson's r with the held sample; five at once spares memory traffic."""
    whole = n_genes - n_genes % 5
    for at in range(0, whole, 5):
        g0, g1, g2, g3, g4 = genes[at], genes[at + 1], genes[at + 2], genes[at + 3], genes[at + 4]
        h0, h1, h2 = by_gene[g0, held], by_gene[g1, held], by_gene[g2, held]
        h3, h4 = by_gene[g3, held], by_gene[g4, held]
        for sample in range(len(total)):
            x0, x1, x2 = by_gene[g0, sample], by_gene[g1, sample], by_gene[g2, sample]
            x3, x4 = by_gene[g3, sample], by_gene[g4, sample]
            total[sample] += x0 + x1 + x2 + x3 + x4
            squares[sample] += x0 * x0 + x1 * x1 + x2 * x2 + x3 * x3 + x4 * x4
            products[sample] += x0 * h0 + x1 * h1 + x2 * h2 + x3 * h3 + x4 * h4
    for at in range(whole, n_genes):
        g0 = genes[at]
        h0 = by_gene[g0, held]
        for sample in range(len(total)):
            x0 = by_gene[g0, sample]
            total[sample] += x0
            squares[sample] += x0 * x0
            products[sample] += x0 * h0


@compiled
def _distances(
    total: Floats, squares: Floats, products: Floats, n_genes: int, held: int, member: Bools, distances: Floats
) -> None:
    """Numbers that fall as r with the held sample rises: its own spread is common to all, and so left out."""
    share = 1 / n_genes
    held_mean = total[held] * share
    for sample in range(len(total)):
        scatter = squares[sample] - total[sample] ** 2 * share
        covariance = products[sample] - total[sample] * held_mean
        distance = -covariance * abs(covariance) / scatter if scatter > 1e-12 * squares[sample] else 0.0
        distances[sample] = distance if member[sample] else np.inf
    distances[held] = np.inf
