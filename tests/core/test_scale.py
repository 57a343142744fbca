import numpy as np
import pytest
from anndata import AnnData
from scipy.stats import zscore

import samplesift as ss
from samplesift._study import load_study

pytestmark = pytest.mark.filterwarnings("ignore::samplesift.SiftWarning")
RNG = np.random.default_rng(0)
LOG = ss.datasets.simulate(5, 1000, scale="log").X
COUNTS = RNG.poisson(2 ** ((LOG - 7) * 2 + 4)).astype(float)
INTENSITIES = np.where(RNG.random(LOG.shape) < 1 / (1 + np.exp(LOG - 4)), 0, 2 ** (LOG + 16)).round()
KINDS = {
    "counts": (COUNTS, "counts"),
    "fractional counts": (COUNTS + (COUNTS > 0) * (RNG.random(LOG.shape) < 0.6) * RNG.random(LOG.shape), "counts"),
    "TPM": (COUNTS / COUNTS.sum(axis=1, keepdims=True) * 1e6, "linear"),
    "proportions": (COUNTS / COUNTS.sum(axis=1, keepdims=True), "linear"),
    "intensities": (2**LOG, "linear"),
    "intensities less background": ((2**LOG - 40).round(), "linear"),
    "whole intensities with zeros": (INTENSITIES, "linear"),
    "log2": (LOG, "log"),
    "log of counts": (np.log1p(COUNTS), "log"),
    "log of intensities": (LOG + 20, "log"),
    "z-scores": (zscore(LOG), "log"),
    "beta values": (1 / (1 + 2 ** (7 - LOG)), "log"),
    "percentages": (100 / (1 + 2 ** (7 - LOG)), "log"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_auto_tells_the_scale(kind):
    values, scale = KINDS[kind]
    assert load_study(AnnData(values), None).matrix.scale == scale


def test_auto_asks_where_it_cannot_tell():
    with pytest.raises(ss.SiftError, match="Set scale"):
        load_study(AnnData(LOG.round().clip(1)), None)


@pytest.mark.parametrize("stated", ["counts", "linear"])
def test_what_the_reader_knew_holds_until_the_values_are_logged(stated):
    adata = AnnData(COUNTS * 1.37, uns={"sift_input": {"scale": stated}})
    assert load_study(adata, None).matrix.scale == stated
    adata.X = np.log1p(adata.X)
    assert load_study(adata, None).matrix.scale == "log"
    adata.X = zscore(LOG)
    assert load_study(adata, None).matrix.scale == "log"


def test_counts_are_normalised_for_depth_and_composition():
    counts = np.tile(COUNTS[:1], (4, 1)) * np.array([[1], [4], [1], [2]])
    counts[2, :3] += 10**6
    np.testing.assert_allclose(np.diff(load_study(AnnData(counts), None).matrix.dense()[:, 3:], axis=0), 0, atol=1e-9)


def test_given_size_factors_are_respected():
    adata = AnnData(COUNTS, obs={"sizeFactor": [1.0] * 9 + [2.0]})
    factors = load_study(adata, None).matrix.size_factors
    np.testing.assert_allclose(factors / factors[0], adata.obs["sizeFactor"])


def test_zeros_are_missing_among_intensities_and_floored_in_tpm():
    missing = load_study(AnnData(INTENSITIES), None).matrix
    assert missing.detection_limit is not None
    assert (np.isnan(missing.dense(filled=False)) == (INTENSITIES[:, missing.genes] == 0)).all()
    assert np.isfinite(load_study(AnnData(KINDS["TPM"][0]), None).matrix.dense(filled=False)).all()
