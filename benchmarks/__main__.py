"""Run the suites in `benchmarks/suites` and print a Markdown table for each."""

import argparse
import importlib
import pkgutil
import sys
import time
import traceback

from threadpoolctl import threadpool_limits

import zwidgets as zw
from benchmarks import harness, publish, results, suites


def run_suite(name):
    """Print a suite's rows as they come. Return its section of the results, and its misses."""
    suite = importlib.import_module(f"benchmarks.suites.{name}")
    lines, missed = [results.heading(name, suite.__doc__)], 0
    print(f"\n{lines[0]}", flush=True)
    zw.set_num_threads(1)
    with threadpool_limits(1):
        for row in suite.run():
            missed += row.missed
            lines.append(results.line(row))
            print(lines[-1], flush=True)
    return "\n".join(lines), missed


def main():
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suite", nargs="*", help=f"any of {', '.join(names)}; default: all")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--write",
        action="store_true",
        help="replace these suites' sections of results.md, and refresh the manual from it",
    )
    mode.add_argument(
        "--quick", action="store_true", help="only check that the suites run; times mean nothing"
    )
    options = parser.parse_args()
    if unknown := set(options.suite) - set(names):
        parser.error(f"no suite named {', '.join(sorted(unknown))}")

    harness.quick = options.quick
    importlib.import_module("scipy.linalg")  # the limit reaches only libraries already loaded
    missed, failed = 0, []
    for name in options.suite or names:
        start = time.perf_counter()
        try:
            section, misses = run_suite(name)
        except Exception:  # a missing peer should not cost the other suites their run
            traceback.print_exc()
            failed.append(name)
            continue
        print(f"\nThe suite took {time.perf_counter() - start:.0f} s.")
        missed += 0 if options.quick else misses
        if options.write:
            results.replace_section(name, section)
    if not options.quick:
        print(f"\nTargets missed: {missed}")
    if failed:
        print(f"\nSuites that failed: {', '.join(failed)}")
    unpublished = options.write and publish.main()
    return 1 if missed or failed or unpublished else 0


if __name__ == "__main__":
    sys.exit(main())
