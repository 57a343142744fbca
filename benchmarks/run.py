"""Run the benchmarks, or those that are named. Run: python benchmarks/run.py [NAME...]"""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = [
    *("labels", "designs", "advice"),
    *("features", "command_line", "reading", "r_bridge", "papers_speed", "scaling", "compendium"),
]

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
        sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from {', '.join(BENCHMARKS)}.")
    failed = []
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"\n{name}", flush=True)
        # A process each, so that none inherits another's memory or warm caches.
        if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")]).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
