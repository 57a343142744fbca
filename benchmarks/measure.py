"""What the benchmarks share: where the data are, timing, peak memory and printing."""

import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import psutil

DATA = Path(os.environ.get("SAMPLESIFT_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


class PeakMemory:
    """The highest resident memory of a process and all its children, in bytes, sampled while the block runs."""

    def __init__(self, pid: int | None = None) -> None:
        self._process, self._done, self.bytes = psutil.Process(pid), threading.Event(), 0
        self._thread = threading.Thread(target=self._watch)

    def __enter__(self) -> "PeakMemory":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self) -> None:
        while True:
            try:
                family = [self._process, *self._process.children(recursive=True)]
                self.bytes = max(self.bytes, sum(each.memory_info().rss for each in family))
            except psutil.Error:
                pass  # a child ended between the listing and the reading
            if self._done.wait(0.03):
                return


def show(rows: list[dict]) -> None:
    print(pd.DataFrame(rows).round(3).to_string(index=False, na_rep=""), flush=True)
