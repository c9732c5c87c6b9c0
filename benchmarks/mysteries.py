"""How many mysteries of each kind one run at the default options solves."""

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


def rows():
    traps = defaultdict(list)
    for seed in SEEDS:
        traps[_secret(str(seed))[2] or "none"].append(seed)
    for trap, seeds in sorted(traps.items()):
        yield {"trap": trap, "seeds": len(seeds)} | {
            f"solved in {queries:,}": sum(solved(seed, queries) for seed in seeds)
            for queries in BUDGETS
        }
