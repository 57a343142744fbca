import functools
import http.server
import shutil
import threading

import numpy as np
import pandas as pd
import pytest

import samplesift as ss
from samplesift.datasets import _papers


@pytest.mark.parametrize("name", ["colon", "leukemia"])
def test_equals_the_prepared_cohort(name, data_dir, cohort, monkeypatch):
    monkeypatch.setenv("SAMPLESIFT_DATA", str(data_dir))
    ours, expected = getattr(ss.datasets, name)(), cohort(name)
    np.testing.assert_allclose(ours.X, expected.X, rtol=1e-14)
    pd.testing.assert_frame_equal(ours.obs, expected.obs)
    assert list(ours.var_names) == list(expected.var_names)


def test_a_local_folder_is_checked(data_dir, tmp_path, monkeypatch):
    monkeypatch.setenv("SAMPLESIFT_DATA", str(tmp_path))
    with pytest.raises(ss.SiftError, match=r"has no colonCA\.rda"):
        ss.datasets.colon()
    (tmp_path / "colonCA.rda").write_bytes(b"other")
    with pytest.raises(ss.SiftError, match="checksum"):
        ss.datasets.colon()
    shutil.copyfile(data_dir / "papers/colonCA.rda", tmp_path / "colonCA.rda")
    assert ss.datasets.colon().shape == (62, 2000)


@pytest.fixture
def served_file(data_dir, tmp_path, monkeypatch):
    """The path at which a loopback server looks for the colon study."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(_papers, "_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache" / name)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("SAMPLESIFT_DATA", raising=False)
        path = tmp_path / "site/bioc/colonCA/caf96faa4230ed5da6f968e6e3db79a437118140/data/colonCA.rda"
        path.parent.mkdir(parents=True)
        yield path
        server.shutdown()


def test_downloads_once(served_file, data_dir):
    shutil.copyfile(data_dir / "papers/colonCA.rda", served_file)
    assert ss.datasets.colon().shape == (62, 2000)
    served_file.unlink()
    assert ss.datasets.colon().obs["label"].value_counts().to_dict() == {"tumor": 40, "normal": 22}


def test_a_failed_download_says_what_to_do_and_leaves_nothing(served_file, tmp_path):
    with pytest.raises(ss.SiftError, match=r"HTTPError.*SAMPLESIFT_DATA"):
        ss.datasets.colon()
    served_file.write_bytes(b"other")
    with pytest.raises(ss.SiftError, match="checksum"):
        ss.datasets.colon()
    assert not list((tmp_path / "cache").rglob("*.rda"))
