import shutil

import pytest

import samplesift as ss

QUIET_BROWSER = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def run_everything():
    def run(adata, groupby="condition"):
        for tool in (ss.tl.audit, ss.tl.aicous, ss.tl.mfmw, ss.tl.evaluate_audit):
            tool(adata, groupby)
        ss.tl.evaluate_removal(adata, groupby, n_subsets=10)
        return adata

    return run


@pytest.fixture
def audited(run_everything):
    return run_everything(ss.datasets.simulate(8, 600, n_duplicates=1))


@pytest.fixture(scope="module")
def browser(lacks):
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or lacks("chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET_BROWSER)


@pytest.fixture
def opened(browser, tmp_path):
    """Open a study's report. The test fails if the page asks for anything, or the browser complains."""
    path, events = tmp_path / "report.html", []

    def open_report(adata, *, script=True, **options):
        ss.report(adata, path, **options)
        page = browser.new_page(viewport={"width": 1280, "height": 800}, java_script_enabled=script)
        page.on("request", lambda request: request.url.startswith(("data:", path.as_uri())) or events.append(request))
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, lambda event: events.append(event))
        page.goto(path.as_uri())
        return page

    yield open_report
    assert not events
