"""Run the suites in `benchmarks/suites` and print a Markdown table for each."""

import argparse
import importlib
import pkgutil
import sys

from threadpoolctl import threadpool_limits

import zwidgets as zw
from benchmarks import suites


def main():
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suite", nargs="*", help=f"any of {', '.join(names)}; default: all")
    chosen = parser.parse_args().suite or names
    if unknown := set(chosen) - set(names):
        parser.error(f"no suite named {', '.join(sorted(unknown))}")

    importlib.import_module("scipy.linalg")  # the limit reaches only libraries already loaded
    missed = 0
    for name in chosen:
        suite = importlib.import_module(f"benchmarks.suites.{name}")
        print(f"\n### {suite.__doc__.splitlines()[0]}\n")
        print("| Work | zwidgets | Beside | Ratio | Target |\n|---|---|---|---|---|")
        zw.set_num_threads(1)
        with threadpool_limits(1):
            for row in suite.run():
                missed += row.met is not None and not row.met
                target = row.target + (" MISSED" if row.met is not None and not row.met else "")
                cells = row.work, row.ours, row.baseline, row.outcome, target
                print(f"| {' | '.join(cells)} |", flush=True)
    print(f"\nTargets missed: {missed}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
