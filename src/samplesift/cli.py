"""The command line's options. The work is in `_cli`, which loads only once they are parsed, so that help is quick."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from samplesift._cli.job import LONGEST_STEP_SECONDS, Job
from samplesift._cli.terminal import complain
from samplesift._errors import SiftError
from samplesift._version import __version__

BAD_INPUT, FLAGGED, INTERRUPTED = 2, 3, 130

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


class FailOn(StrEnum):
    flag = "flag"
    drop = "drop"


class Step(StrEnum):
    aicous = "aicous"
    mfmw = "mfmw"
    evaluate_audit = "evaluate_audit"
    evaluate_removal = "evaluate_removal"


def _in_panel(panel: str) -> Any:
    def option(metavar: str | None, text: str, *names: str) -> Any:
        # A switch takes no value, which a blank shows.
        return typer.Option(*names, metavar=metavar or " ", help=text, rich_help_panel=panel, show_default=False)

    return option


design, output, reading = map(_in_panel, ("Design", "Steps and output", "Reading (most files need none of these)"))
Text = str | None
Texts = list[str] | None


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"samplesift {__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find the samples of an expression study that should not be trusted, why, and what changes without them."""


@app.command()
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write in.")] = Path("samplesift-demo"),
) -> None:
    """Audit a simulated study with planted faults. Needs no data and no network."""
    with _plain_failures():
        from samplesift._cli.run import run_demo

        run_demo(out)


@app.command(no_args_is_help=True)
def audit(
    matrix: Annotated[
        list[str], typer.Argument(metavar="MATRIX", help="A matrix, or a file or folder for each sample.")
    ],
    samples: Annotated[Text, design("SHEET", "The sample sheet, matched by name.")] = None,
    groupby: Annotated[Texts, design("COLUMN", "Labels to check; repeatable. Without it, quality alone.")] = None,
    order: Annotated[Texts, design("COLUMN=A,B,C", "The order of levels, such as doses; repeatable.")] = None,
    batch: Annotated[Texts, design("COLUMN", "Categories whose effects are no fault; repeatable.")] = None,
    covariates: Annotated[Texts, design("COLUMN", "Numbers or categories to adjust for; repeatable.")] = None,
    subject: Annotated[Text, design("COLUMN", "Which samples come from one person or animal.")] = None,
    within: Annotated[Text, design("COLUMN", "For pseudobulk: strata, such as cell types, to audit apart.")] = None,
    sex: Annotated[Text, design("COLUMN", "The stated sex, to set against XIST and the Y genes.")] = None,
    exclude: Annotated[Texts, design("NAME", "A sample, or a true/false column, to leave out; repeatable.")] = None,
    alpha: Annotated[float, design("P", "The chance of any flag in a faultless study (default 0.05).")] = 0.05,
    allow_cells: Annotated[bool, design(None, "Audit a matrix that looks like single cells.", "--allow-cells")] = False,
    layer: Annotated[Text, design("NAME", "The layer of an h5ad or zarr study to use in place of X.")] = None,
    scale: Annotated[str, design("counts|linear|log", "What the values are; by default told from them.")] = "auto",
    out: Annotated[Path, output("DIR", "The folder to write in (default samplesift-out).")] = Path("samplesift-out"),
    title: Annotated[Text, output("TEXT", "The report's title; by default the matrix's name.")] = None,
    write_kept: Annotated[bool, output(None, "Also write the study without the drop samples.", "--write-kept")] = False,
    fail_on: Annotated[FailOn | None, output("flag|drop", f"Exit with {FLAGGED} on any flag, or any drop.")] = None,
    skip: Annotated[list[Step] | None, output("STEP", f"Leave out one of {', '.join(Step)}; repeatable.")] = None,
    slow: Annotated[bool, output(None, f"Run steps likely to take over {LONGEST_STEP_SECONDS} s.", "--slow")] = False,
    jobs: Annotated[int | None, output("N", "Workers for MFMW and the random subsets.")] = None,
    genes_in: Annotated[str, reading("rows|columns", "Where a table has its genes.")] = "auto",
    sample_column: Annotated[Text, reading("COLUMN", "The sheet's column that names the samples.")] = None,
    annotation: Annotated[Texts, reading("COLUMN", "A numeric column that is no sample; repeatable.")] = None,
    header_line: Annotated[int | None, reading("N", "The line of the table's header, from 1.")] = None,
    decimal: Annotated[Text, reading(".|,", "The table's decimal mark.")] = None,
    encoding: Annotated[Text, reading("NAME", "The encoding of the text files, such as cp1250.")] = None,
    worksheet: Annotated[Text, reading("NAME", "The worksheet with the matrix.")] = None,
    samples_worksheet: Annotated[Text, reading("NAME", "The worksheet with the sample sheet.")] = None,
    assay: Annotated[Text, reading("NAME", "An R object's assay, or MaxQuant's quantity.")] = None,
    r_object: Annotated[Text, reading("NAME", "The object to take from an .rda file.")] = None,
    strand: Annotated[str, reading("STRAND", "STAR's column: unstranded, forward or reverse.")] = "auto",
    merge_labels: Annotated[bool, reading(None, "Labels that differ by case or spaces are one (the default).")] = True,
    backed: Annotated[bool | None, reading(None, "Leave h5ad or zarr on disk (the default above 1 GiB).")] = None,
) -> None:  # fmt: skip
    """Audit a study: print the verdicts, and write a report and tables.

    Example: samplesift audit counts.tsv --samples sheet.csv --groupby condition
    """
    job = Job(
        out=out,
        matrices=matrix,
        sheet=samples,
        reading={
            "genes_in": genes_in, "sample_column": sample_column, "annotation": annotation, "header_line": header_line,
            "decimal": decimal, "encoding": encoding, "worksheet": worksheet, "samples_worksheet": samples_worksheet,
            "assay": assay, "r_object": r_object, "strand": strand, "merge_labels": merge_labels, "backed": backed,
        },
        groupby=groupby or [],
        orders=order or [],
        exclude=exclude or [],
        design={
            "batch": batch or None, "covariates": covariates or None, "subject": subject, "sex": sex, "alpha": alpha,
        },
        within=within,
        allow_cells=allow_cells,
        layer=layer,
        scale=scale,
        skip=[step.value for step in skip or []],
        slow=slow,
        n_jobs=jobs,
        title=title,
        write_kept=write_kept,
    )  # fmt: skip
    with _plain_failures():
        from samplesift._cli.run import run_audit

        actions = run_audit(job)
    if fail_on is not None and actions & ({"drop"} if fail_on is FailOn.drop else {"drop", "verify"}):
        raise typer.Exit(FLAGGED)


@contextmanager
def _plain_failures() -> Iterator[None]:
    try:
        yield
    except SiftError as error:
        complain("Error", str(error))
        raise typer.Exit(BAD_INPUT) from None
    except MemoryError:
        complain("Error", "The study does not fit in memory. Save it as h5ad or zarr, and give --backed.")
        raise typer.Exit(BAD_INPUT) from None
    except KeyboardInterrupt:
        complain("Stopped", "Interrupted.")
        raise typer.Exit(INTERRUPTED) from None


def main() -> None:
    # A scheduler's SIGTERM unwinds like Ctrl-C, so that half-written files are cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    app(prog_name="samplesift")
