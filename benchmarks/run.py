"""Run benchmarks on one BLAS thread, and rewrite their tables in docs/benchmarks.md.

python benchmarks/run.py [name ...]
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import argparse
import importlib

NAMES = (
    "curve",
    "learner",
    "noisy",
    "smooth",
    "compare",
    "cost",
    "statistical",
    "bounds",
    "soundness",
    "variance",
    "dimension",
    "live",
    "hosting",
    "lessons",
    "mysteries",
    "models",
    "sentences",
    "networks",
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}; by default, all")
    for name in parser.parse_args().names or NAMES:
        rows = []
        for row in importlib.import_module(name).rows():
            print(name, row, flush=True)
            rows.append(row)
        importlib.import_module("report").publish(name, rows)


if __name__ == "__main__":
    main()
