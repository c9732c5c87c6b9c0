"""How many mysteries of each kind one default run solves: python benchmarks/mysteries.py"""

from collections import defaultdict

from explorer import estimate
from explorer.course.mysteries import _secret, mystery

SEEDS = range(100, 160)
BUDGETS = (10_000, 50_000)


def solved(seed, queries):
    box = mystery(seed)
    result = estimate(box, k=3, queries=queries, progress=False)
    found = result.subspace[:, : result.used] if result.correlation > 0.7 else "no junta"
    return bool(box.check(found))


if __name__ == "__main__":
    kinds = defaultdict(list)
    for seed in SEEDS:
        _, directions, trap = _secret(str(seed))
        kinds[trap, directions.shape[1]].append(seed)
    for (trap, k), seeds in sorted(kinds.items()):
        counts = {queries: sum(solved(seed, queries) for seed in seeds) for queries in BUDGETS}
        print(f"trap {trap}, {k} directions, {len(seeds)} seeds: {counts}", flush=True)
