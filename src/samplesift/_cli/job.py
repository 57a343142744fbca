"""One run of the command line, as asked for."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

LONGEST_STEP_SECONDS = 60


@dataclass(frozen=True)
class Job:
    out: Path
    matrices: list[str] = field(default_factory=list)
    sheet: str | None = None
    reading: dict[str, Any] = field(default_factory=dict)
    """The options of `read`."""
    groupby: list[str] = field(default_factory=list)
    orders: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    design: dict[str, Any] = field(default_factory=dict)
    """The other arguments that `audit` and `evaluate_audit` share."""
    within: str | None = None
    allow_cells: bool = False
    layer: str | None = None
    scale: Any = "auto"
    skip: list[str] = field(default_factory=list)
    slow: bool = False
    n_jobs: int | None = None
    title: str | None = None
    write_kept: bool = False

    @property
    def inputs(self) -> list[Path]:
        return [Path(name).expanduser() for name in [*self.matrices, *filter(None, [self.sheet])]]
