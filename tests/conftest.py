import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=20, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A background job ignores Ctrl-C, and so would the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def lacking(what):
    """Skip for want of a real part, except in CI, where every test must run."""
    if os.environ.get("CI"):
        pytest.fail(f"CI must have {what}")
    pytest.skip(f"needs {what}")


@pytest.fixture(scope="session")
def lacks():
    return lacking


@pytest.fixture(scope="session")
def data_dir():
    path = Path(os.environ.get("SAMPLESIFT_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
    if not (path / "papers").is_dir():
        lacking(f"the public studies in {path}; set SAMPLESIFT_DATA to their folder")
    return path


@pytest.fixture
def cohort(data_dir):
    import anndata as ad

    return lambda name: ad.read_h5ad(data_dir / "cohorts" / f"{name}.h5ad")
