"""Run resampling on the active joblib backend or Dask cluster, or else on this machine's cores."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from samplesift._core.tasks import in_turn
from samplesift._errors import SiftError
from samplesift._progress import progress

BATCH_SECONDS = 0.2
SECONDS_WORTH_THREADS = 1.0
SECONDS_WORTH_PROCESSES = 10.0
# Between compiled calls threads queue for the interpreter, so that more of them gain little.
MOST_THREADS = 8


def checked_jobs(n_jobs: Any) -> int | None:
    if n_jobs is None:
        return None
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Real) or not float(n_jobs).is_integer() or n_jobs == 0:
        raise SiftError(f"n_jobs must be a number of workers, -1 for all cores, or None, not {n_jobs!r}.")
    return int(float(n_jobs))


@dataclass
class Workers:
    """A `Runner` that shows progress. Items are independent and return in order, so workers change no result."""

    description: str
    """For the progress bar; `{call}` stands for the number of the call, from 1."""
    seconds_each: float
    n_jobs: int | None = None
    holds_gil: bool = False
    calls: int = 0

    def __call__(self, function: Callable[..., Any], shared: tuple[Any, ...], items: Sequence[Any]) -> list[Any]:
        self.calls += 1
        seconds = self.seconds_each * len(items)
        size = max(1, min(int(BATCH_SECONDS / self.seconds_each), len(items) // MOST_THREADS))
        batches = [items[start : start + size] for start in range(0, len(items), size)]
        results: list[Any] = []
        with progress(self.description.format(call=self.calls), len(items), seconds) as advance:
            for done in self._finished(function, shared, batches, seconds):
                results += done
                advance(len(done))
        return results

    def _finished(
        self, function: Callable[..., Any], shared: tuple[Any, ...], batches: list[Sequence[Any]], seconds: float
    ) -> Iterable[list[Any]]:
        import joblib

        backend, n_jobs = self._backend(seconds)
        if n_jobs == 1:
            yield from (in_turn(function, shared, batch) for batch in batches)
            return
        with joblib.parallel_config(backend=backend, n_jobs=n_jobs):
            streams = joblib.parallel.get_active_backend()[0].supports_return_generator
            parallel = joblib.Parallel(n_jobs, return_as="generator" if streams else "list", batch_size=1)
        # The arrays go as arguments of their own, which joblib sends to a worker only once.
        yield from parallel(joblib.delayed(_run_batch)(function, batch, *shared) for batch in batches)

    def _backend(self, seconds: float) -> tuple[Any, int | None]:
        from joblib import cpu_count
        from joblib.parallel import get_active_backend

        active, configured = get_active_backend()
        n_jobs = configured if self.n_jobs is None else self.n_jobs
        # Only a backend that the user chose withstands a hint.
        if type(get_active_backend(prefer="threads")[0]) is type(active):
            return active, active.default_n_jobs if n_jobs is None else n_jobs
        if _dask_is_active():
            return "dask", n_jobs or -1
        if self.holds_gil:
            return "loky", n_jobs or (-1 if seconds >= SECONDS_WORTH_PROCESSES else 1)
        return "threading", n_jobs or (min(cpu_count(), MOST_THREADS) if seconds >= SECONDS_WORTH_THREADS else 1)


def _run_batch(function: Callable[..., Any], batch: Sequence[Any], *shared: Any) -> list[Any]:
    return in_turn(function, shared, batch)


def _dask_is_active() -> bool:
    if "distributed" not in sys.modules:
        return False
    try:
        sys.modules["distributed"].default_client()
    except ValueError:
        return False
    return True
