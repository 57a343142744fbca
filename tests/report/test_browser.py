import numpy as np
import pandas as pd

import samplesift as ss

HOSTILE = "</script><img src=x onerror=alert(1)>\"'&amp;{{7*7}}$\\frac$"


def column(page, number):
    return page.locator(f"#all td:nth-child({number})").all_inner_texts()


def test_the_first_screen_reads_without_script(opened, audited):
    page, flagged = opened(audited, script=False), ss.get.flagged(audited)
    assert page.inner_text("h1") == "3 of 16 samples are doubted: 2 to drop, 1 to verify"
    for name, reason in flagged["reason"].items():
        assert reason in page.locator("#doubted tr", has=page.get_by_role("link", name=name)).inner_text()
    assert "No sex column was given." in page.inner_text("#gaps")
    for part in ("#doubted", "#gaps"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] < 800
    assert page.locator("#map .dot").count() == len(column(page, 1)) == 16
    assert page.locator("#map .ring").count() == page.locator("article").count() == 3


def test_hostile_names_stay_text(opened, run_everything):
    adata = ss.datasets.simulate(8, 600)
    adata.obs_names, adata.var_names = HOSTILE + adata.obs_names, HOSTILE + ", " + adata.var_names
    adata.obs[HOSTILE] = HOSTILE + adata.obs["condition"].astype(str)
    page = opened(run_everything(adata, HOSTILE), title=HOSTILE)
    page.click("#all th")
    page.locator("#map .dot").last.hover(force=True)
    assert HOSTILE in page.inner_text("#tip")
    assert column(page, 1) == list(adata.obs_names)
    assert page.title().startswith(HOSTILE)
    assert page.inner_text("#genes td").startswith(HOSTILE)
    assert page.get_by_text("Genes behind the verdict").count() == 2
    assert (page.locator("img, [onerror]").count(), page.locator("script").count()) == (0, 2)
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280


def test_the_heatmap_names_the_pair_under_the_pointer(opened):
    adata = ss.tl.audit(ss.datasets.simulate(4, 500, scale="log"), "condition", copy=True)
    page = opened(adata)
    cell = page.locator("#heat").bounding_box()["width"] / 8
    page.hover("#heat", position={"x": 6.5 * cell, "y": 1.5 * cell})
    first, second, r = page.inner_text("#tip").splitlines()
    assert (first[:2], second[:2], r) == ("S2", "S7", f"r = {np.corrcoef(adata.X)[1, 6]:.3f}")


def test_a_thousand_samples_sort_and_search_as_a_whole(opened, tmp_path):
    adata = ss.tl.audit(ss.datasets.simulate(500, 400, n_outliers=20, n_mislabeled=20), "condition", copy=True)
    page = opened(adata)
    assert len(column(page, 1)) == 100
    assert (tmp_path / "report.html").stat().st_size < 2e6
    page.get_by_role("button", name="Outlier score").click()
    expected = adata.obs["sift_outlier_score"].sort_values(ascending=False).round(1)
    np.testing.assert_allclose(pd.to_numeric(column(page, 5)), expected[:100])
    page.click("#more")
    assert len(column(page, 1)) == 400
    page.fill("#search", "s0777")
    assert column(page, 1) == ["S0777"]


def test_it_prints_and_fits_a_phone(opened, audited):
    page = opened(audited)
    assert 2 <= page.pdf(format="A4").count(b"/Type /Page\n") <= 4
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
