import logging
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import samplesift as ss
from samplesift._core.forecast import mfmw_forecast, removal_forecast
from samplesift._progress import announce

from . import plain

COUNT = "from samplesift._workers import Workers; Workers('Counting', {})(abs, (), range(9)); print('done')"
HOURS_OF_WORK = """
import logging, sys, samplesift as ss
logging.basicConfig(stream=sys.stdout)
adata = ss.datasets.simulate(400, 2000, effect=0.1)
try:
    {}
except KeyboardInterrupt:
    print("stopped", list(adata.uns))
"""


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], check=True, text=True, stdout=subprocess.PIPE, **options)


def on_a_terminal(lacks):
    if not hasattr(os, "openpty"):
        lacks("a pseudo-terminal")
    return os.openpty()


def everything_on(screen):
    shown = b""
    try:
        while more := os.read(screen, 4096):
            shown += more
    except OSError:  # how Linux says that the other end has closed
        pass
    return shown


def test_forecasts_load_nothing_heavy_and_defaults_no_scikit_learn():
    code = """
import sys, samplesift as ss
from samplesift._core.forecast import mfmw_forecast, removal_forecast
mfmw_forecast([6, 6], 100), removal_forecast([6, 6], [5, 6], 100), ss.tl.mfmw, ss.pl.removal_errors
print([name for name in ("numba", "sklearn", "scipy.stats", "matplotlib") if name in sys.modules])
adata = ss.datasets.simulate(6, 200)
ss.tl.evaluate_removal(adata, "condition", exclude=["S01"]), ss.tl.mfmw(adata, "condition")
print([name for name in ("sklearn", "scipy.stats", "distributed") if name in sys.modules])
"""
    assert python(code).stdout.split() == ["[]", "[]"]


def test_forecasts_know_the_limits():
    assert "at most 1,000 samples" in mfmw_forecast([600, 600], 100).obstacle
    assert "values" in removal_forecast([2000, 2000], [2000, 1999], 60000).obstacle
    assert "8 genes" in removal_forecast([5, 5], [5, 4], 7).obstacle
    assert mfmw_forecast([5, 5, 1], 100).obstacle is None
    few_subsets = removal_forecast([6, 6], [5, 6], 30000)
    assert few_subsets.seconds == pytest.approx(8 * few_subsets.seconds_each)


def test_a_study_past_the_limit_is_refused():
    with pytest.raises(ss.SiftError, match="at most 1,000 samples"):
        ss.tl.mfmw(plain.annotated(*plain.random_study(0, [501, 500], 5)), "group", scale="log")


def test_only_a_long_run_is_announced(caplog):
    with caplog.at_level(logging.INFO, "samplesift"):
        for seconds in (1, 30, 600):
            announce("MFMW", seconds, "wait")
    assert [record.levelname for record in caplog.records] == ["INFO", "WARNING"]
    assert "roughly 10 minutes" in caplog.text


@pytest.mark.parametrize(("seconds_each", "shown"), [(1, True), (0.001, False)])
def test_a_terminal_shows_a_bar_on_a_long_run(seconds_each, shown, lacks):
    screen, terminal = on_a_terminal(lacks)
    with ThreadPoolExecutor() as pool:
        output = pool.submit(everything_on, screen)
        done = python(COUNT.format(seconds_each), stderr=terminal, env={**os.environ, "TERM": "xterm"})
        os.close(terminal)
        assert (b"Counting" in output.result()) == shown
    os.close(screen)
    assert done.stdout == "done\n"


def test_a_notebook_shows_a_bar_and_clears_it(lacks):
    try:
        from jupyter_client.manager import run_kernel
    except ImportError:
        lacks("ipykernel")
    messages = []
    with run_kernel() as kernel:
        kernel.execute_interactive(COUNT.format(1), output_hook=messages.append, timeout=60)
    drawn = [each["content"]["data"]["text/html"] for each in messages if each["msg_type"] == "update_display_data"]
    assert drawn[-2:] == ['Counting <progress max="9" value="9"></progress> 9/9', ""]


@pytest.mark.parametrize(("tool", "options"), [(ss.tl.mfmw, {}), (ss.tl.evaluate_removal, {"exclude": "odd"})])
def test_an_interrupt_in_compiled_code_stays_a_keyboard_interrupt(tool, options, lacks):
    if not hasattr(signal, "setitimer"):
        lacks("interval timers")
    small, large = ss.datasets.simulate(12, 500), ss.datasets.simulate(200, 500, effect=0.1)
    for adata in (small, large):
        adata.obs["odd"] = np.arange(adata.n_obs) % 10 == 1
    tool(small, "condition", n_jobs=1, **options)
    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for delay in (0.1, 0.11, 0.12, 0.13):
            signal.setitimer(signal.ITIMER_REAL, delay)
            with pytest.raises(KeyboardInterrupt):
                tool(large, "condition", n_jobs=1, **options)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)


def test_a_log_file_gets_no_bar():
    assert python(COUNT.format(1), stderr=subprocess.PIPE).stderr == ""


@pytest.mark.parametrize(
    "call",
    [
        "ss.tl.mfmw(adata, 'condition', n_jobs=2)",
        "ss.tl.evaluate_removal(adata, 'condition', exclude=adata.obs_names[::50], n_subsets=5000, n_jobs=1)",
    ],
)
def test_ctrl_c_stops_a_long_run_and_writes_nothing(call, lacks):
    screen, terminal = on_a_terminal(lacks)
    with subprocess.Popen(
        [sys.executable, "-u", "-c", HOURS_OF_WORK.format(call)],
        stdout=subprocess.PIPE,
        stderr=terminal,
        text=True,
        env={**os.environ, "TERM": "xterm"},
    ) as process:
        os.close(terminal)
        try:
            assert "will take roughly" in process.stdout.readline()
            shown = b""
            while (
                shown.count(b"%") < 3
            ):  # the bar is drawn twice at the start; now a batch is done, and others are under way
                shown += os.read(screen, 4096)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0] == "stopped []\n"
        finally:
            process.kill()
            os.close(screen)
