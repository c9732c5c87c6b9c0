"""Measure time and peak memory in a process of their own."""

import re
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter


def peak_megabytes(process="self"):
    """The most resident memory that a Linux process has held."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 1024


def _measured(work, *arguments):
    start = perf_counter()
    row = work(*arguments)
    return {"seconds": perf_counter() - start, "megabytes": peak_megabytes()} | row


def isolated(work, *arguments):
    """The row that `work` returns, with its seconds and its process's peak megabytes."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measured, work, *arguments).result()
