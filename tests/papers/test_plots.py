import io

import numpy as np
import pytest
from matplotlib.figure import Figure

import samplesift as ss

PLOTS = [ss.pl.aicous_search, ss.pl.removal_distinction, ss.pl.removal_accuracy, ss.pl.removal_errors]


@pytest.fixture(scope="module")
def adata():
    adata = ss.datasets.simulate(8, 200)
    adata.obs_names = [rf"$\bad{{{name}$" for name in adata.obs_names]
    adata.obs["condition"] = adata.obs["condition"].cat.rename_categories([r"$\oops$", "_hidden"])
    ss.tl.aicous(adata, "condition")
    ss.tl.evaluate_removal(adata, "condition", exclude=adata.obs_names[:1], n_subsets=20)
    return adata


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.mark.parametrize("plot", PLOTS)
def test_draws_on_the_given_axes_whatever_the_names(plot, adata, ax):
    assert plot(adata, ax=ax) is ax
    ax.figure.savefig(io.BytesIO(), format="svg")


@pytest.mark.parametrize("plot", PLOTS)
def test_says_what_to_run_first(plot):
    with pytest.raises(ss.SiftError, match=r"Run ss\.tl\."):
        plot(ss.datasets.simulate(4, 50))


def test_search_names_every_group(adata, ax):
    counts = adata.obs.groupby("condition", observed=True)["aicous_outlier"].sum()
    legend = ss.pl.aicous_search(adata, ax=ax).get_legend()
    assert [text.get_text() for text in legend.get_texts()] == [f"{group}: {n}" for group, n in counts.items()]


def test_curves_are_the_stored_ones(adata, ax):
    drawn = {line.get_label(): line.get_ydata() for line in ss.pl.removal_accuracy(adata, "knn", ax=ax).lines}
    rows = ss.get.removal_curves(adata).query("measure == 'knn'")
    np.testing.assert_array_equal(drawn["Without the excluded"], rows["kept"])
    np.testing.assert_array_equal(drawn["Random: 95th percentile"], rows["random_q95"])


def test_errors_show_the_excluded_and_the_worst(adata, ax):
    ss.pl.removal_errors(adata, n_samples=2, ax=ax)
    worst = adata.obs["removal_wv_error"].iloc[1:].idxmax()
    assert {label.get_text() for label in ax.get_yticklabels()} == {worst, f"{adata.obs_names[0]} *"}
    np.testing.assert_allclose(ax.images[0].get_array()[0], 100 * adata.obsm["removal_wv_error"].loc[worst])
