"""What a run prints."""

from collections.abc import Iterable
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from samplesift._cli.terminal import console, plain
from samplesift._pictures.companions import STEP_NAMES, companions
from samplesift._pictures.view import AuditView
from samplesift._report import wording

MOST_ROWS = 20
STYLES = {"drop": "bold red", "verify": "bold yellow"}


def print_verdicts(view: AuditView, warned: set[str]) -> None:
    screen, others = console(), companions(view)
    screen.print(plain(" | ".join(wording.design(view))), soft_wrap=True)
    told = warned | {gap.note for gap in wording.gaps(view)}
    for note in wording.notes(view):
        if note not in told:
            screen.print(plain(note, "dim"), soft_wrap=True)
    screen.print()
    screen.print(plain(f"{wording.headline(view)}.", "bold"))
    if view.flagged.any():
        screen.print(_table(view))
        if (more := view.flagged.sum() - MOST_ROWS) > 0:
            screen.print(plain(f"And {more:,} more, in samples.tsv."))
        for action in STYLES:
            if action in view.actions:
                screen.print(plain(f"{action}: {wording.MEANINGS[action]}", "dim"))
    _section(screen, "Not assessed", [(gap.title, gap.note) for gap in wording.gaps(view)])
    _section(screen, "Other steps", [(STEP_NAMES[tool], text) for tool, text in wording.findings(view, others).items()])
    _section(screen, "Skipped", [(STEP_NAMES[tool], why) for tool, why in others.absent.items()])
    screen.print()


def print_written(out: Path, written: list[str]) -> None:
    screen = console()
    screen.print(plain(f"Wrote {', '.join(written)} in {out}"), soft_wrap=True)
    screen.print(plain(f"Open {out / 'report.html'}", "bold"), soft_wrap=True)


def _table(view: AuditView) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column("Sample", overflow="fold", max_width=36, no_wrap=max(map(len, view.names[view.flagged])) <= 24)
    table.add_column("Verdict", no_wrap=True)
    table.add_column("Action", no_wrap=True)
    table.add_column("Why", overflow="fold")
    reasons = view.texts("reason")
    for row in view.worst_first[:MOST_ROWS]:
        action = view.actions[row]
        table.add_row(
            plain(view.names[row], "bold"), view.verdicts[row], plain(action, STYLES[action]), plain(reasons[row])
        )
    return table


def _section(screen: Console, title: str, lines: Iterable[tuple[str, str]]) -> None:
    if lines := list(lines):
        screen.print()
        screen.print(plain(title, "bold"))
        for name, text in lines:
            screen.print(plain(f"  {name}: {text}"), soft_wrap=True)
