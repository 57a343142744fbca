"""Set up what is needed in .venv, then run the demo, the tests, the linters or the benchmarks.

    python scripts/run.py demo|test|lint|benchmark [ARGUMENTS...]

Arguments go to `samplesift demo`, to pytest (which then runs alone) or to benchmarks/run.py.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from r_setup import CANNOT_INSTALL, apt_install

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def python(*arguments, cwd=ROOT, allowed=(0,)):
    status = subprocess.run([PYTHON, *arguments], cwd=cwd).returncode
    if status not in allowed:
        sys.exit(status)
    return status


def install(extra=""):
    """Install the project with one extra, unless that was done since pyproject.toml last changed."""
    stamp = ENVIRONMENT / f"installed-{extra or 'base'}"
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing samplesift into {ENVIRONMENT.name}; this takes a minute or two.", flush=True)
    if not any(ENVIRONMENT.glob("installed-*")):
        subprocess.run([sys.executable, "-m", "venv", "--clear", ENVIRONMENT], check=True)
    if python("-m", "pip", "install", "--quiet", "--editable", f".[{extra}]" if extra else ".", allowed=(0, 1)):
        sys.exit("The install failed. On a brand-new Python some dependencies have no wheels yet: try the one before.")
    stamp.write_text(digest)


def set_up_r():
    """Whether R is ready. CI may not go on without it."""
    return python("scripts/r_setup.py", allowed=(0,) if os.environ.get("CI") else (0, CANNOT_INSTALL)) == 0


def demo(arguments):
    install()
    python("-m", "samplesift", "demo", *arguments, cwd=Path.cwd())


def test(arguments):
    install("test")
    if not shutil.which("chromium") and not apt_install(["chromium", "fonts-dejavu-core"]):
        print("The report's tests need chromium on the PATH.", file=sys.stderr)
    has_r = set_up_r()
    if has_r and not arguments:
        python("scripts/r_check.py")
    python("-m", "pytest", *arguments)


def lint(arguments):
    install("test")
    python("-m", "ruff", "check", ".")
    python("-m", "ruff", "format", "--check", ".")
    python("-m", "mypy")


def benchmark(arguments):
    install("benchmark")
    set_up_r()
    python("benchmarks/run.py", *arguments)


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (demo, test, lint, benchmark)}
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("samplesift needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    tasks[sys.argv[1]](sys.argv[2:])
