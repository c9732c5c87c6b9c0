"""The paper's headline: accuracy against n at a fixed budget, on real n-dimensional points."""

from isolated import isolated
from shapes import noisy

import explorer

QUERIES = 1_500_000


def run(method, n):
    f = noisy(explorer.functions.halfspace, n, 0)
    # The bound method hides its linear map, so every query is formed as a point of R^n.
    result = explorer.estimate(f.__call__, n=n, k=1, method=method, queries=QUERIES, progress=False)
    return {"correlation": result.correlation}


def rows():
    for n in (10, 100, 1_000, 10_000):
        for method in ("explicit", "implicit"):
            yield {"method": method, "n": n, "queries": QUERIES} | isolated(run, method, n)
