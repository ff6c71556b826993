"""The long run: `python -m tests.simulation --coups 1000000 --jobs 2`."""

import argparse
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from rich.console import Console
from rich.progress import track

from tests.simulation.world import COUPS, World, attempt, how_to_reproduce

MOST_FAILURES_SHOWN = 40


def trace_one(seed):
    trace = []
    try:
        World(seed, trace).run()
    finally:
        print("\n".join(trace), flush=True)


def run_many(seeds, jobs):
    began, totals, failures = time.monotonic(), Counter(), 0
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        runs = zip(seeds, pool.map(attempt, seeds, chunksize=2), strict=True)
        bar = {"console": Console(stderr=True), "disable": not sys.stderr.isatty()}
        for seed, (counted, failure) in track(runs, "Dealing", len(seeds), **bar):
            totals += counted
            failures += failure is not None
            if failure and failures <= MOST_FAILURES_SHOWN:
                print(f"{failure[:300]}\n    {how_to_reproduce(seed)}", flush=True)
    for name in sorted(totals, key=lambda name: (":" in name, name)):
        print(f"{totals[name]:>10,}  {name}")
    seconds = time.monotonic() - began
    print(f"Seeds {seeds[0]} to {seeds[-1]}: {failures} failed, in {seconds:.0f} s")
    return failures


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.simulation", description=__doc__)
    parser.add_argument("--coups", type=int, default=10_000, help=f"{COUPS} for each seed")
    parser.add_argument("--jobs", type=int, default=1, help="processes")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seed", type=int, help="run this seed alone, and print its trace")
    options = parser.parse_args()
    if options.seed is not None:
        trace_one(options.seed)
        return 0
    seeds = range(options.first, options.first + max(1, -(-options.coups // COUPS)))
    return 1 if run_many(seeds, options.jobs) else 0


if __name__ == "__main__":
    sys.exit(main())
