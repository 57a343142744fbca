"""Install what the R tests need: Debian's R packages, and in this Python the rpy2 that suits the R.

Exits with status 3, saying what to install, where it cannot do so itself.
"""

import os
import shutil
import subprocess
import sys

CANNOT_INSTALL = 3
CRAN = ["knitr", "lintr", "Matrix", "png", "RcppTOML", "remotes", "reticulate", "rmarkdown", "testthat", "withr"]
BIOCONDUCTOR = ["Biobase", "BiocStyle", "DESeq2", "edgeR", "limma", "SummarizedExperiment"]
PROGRAMS = {"Rscript": "r-base-core", "git": "git", "make": "make", "pandoc": "pandoc", "qpdf": "qpdf"}
TO_BUILD_RPY2 = ["r-base-dev", "libffi-dev", "libtirpc-dev"]


def succeeds(*command):
    return subprocess.run(command, capture_output=True).returncode == 0


def ask_r(code):
    return subprocess.run(["Rscript", "-e", code], capture_output=True, text=True, check=True).stdout.split()


def missing():
    """Each program or R package that is absent, with the Debian package that has it."""
    have = ask_r("cat(.packages(all.available = TRUE))") if shutil.which("Rscript") else []
    absent = {name: package for name, package in PROGRAMS.items() if not shutil.which(name)}
    for source, names in (("cran", CRAN), ("bioc", BIOCONDUCTOR)):
        absent |= {name: f"r-{source}-{name.lower()}" for name in names if name not in have}
    return absent


def apt_install(packages):
    if not shutil.which("apt-get"):
        return False
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if sudo and not (shutil.which("sudo") and succeeds(*sudo, "true")):
        return False
    print("Installing", *packages, flush=True)
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120"]
    subprocess.run([*apt, "update"])  # one dead source among several need not stop the install
    install = [*apt, "install", "-y", "--no-install-recommends", *packages]
    return subprocess.run(install, stdout=subprocess.DEVNULL).returncode == 0


def rpy2_works():
    return succeeds(sys.executable, "-c", "import rpy2.robjects")


def install_rpy2(requirement):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    succeeds(*pip, "uninstall", "--yes", "rpy2", "rpy2-rinterface", "rpy2-robjects")
    # No cache: a wheel built earlier is linked to the R of that day.
    subprocess.run([*pip, "install", "--no-cache-dir", requirement])
    return rpy2_works()


def give_up(*advice):
    print("The R tests need more than could be installed here.", *advice, sep="\n  ", file=sys.stderr)
    sys.exit(CANNOT_INSTALL)


def main():
    if absent := missing():
        apt_install([*absent.values(), *TO_BUILD_RPY2])
    if absent := missing():
        advice = [f"On Debian or Ubuntu: sudo apt-get install {' '.join([*absent.values(), *TO_BUILD_RPY2])}"]
        if programs := [name for name in absent if name in PROGRAMS]:
            advice.append(f"Elsewhere, put on the PATH: {', '.join(programs)}")
        if packages := ", ".join(f'"{name}"' for name in absent if name not in PROGRAMS):
            advice.append(f'Elsewhere, in R: install.packages("BiocManager"); BiocManager::install(c({packages}))')
        give_up(*advice)
    if not rpy2_works():
        requirement = "rpy2" if ask_r('cat(getRversion() >= "4.5")') == ["TRUE"] else "rpy2==3.5.17"
        if not install_rpy2(requirement) and not (apt_install(TO_BUILD_RPY2) and install_rpy2(requirement)):
            give_up(f"A C compiler and R's headers ({' '.join(TO_BUILD_RPY2)}), then: pip install '{requirement}'")
    print("R, its packages and rpy2 are ready.")


if __name__ == "__main__":
    main()
