"""Which of the terms that the columns offer are worth a search.

One quick fit has them all. An offer stays if the other terms cannot make up for it. The searches
with and without the offers then compete, and offers have a price, so a count stays a number.
"""

from copy import deepcopy

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm
from explorer.inputs.base import MAX_LEVELS, Input, Space
from explorer.inputs.encoding import Column
from explorer.models.explain.record import Record
from explorer.models.explain.search import PRICE, Search
from explorer.models.explain.targets import Target

_NUMBERS = 0.003  # the price of using logarithms or the calendar
_LOOKUP = 1.5 * PRICE  # that of each column's levels: more than a direction of its own would cost
_MATTERS = 0.005  # of all influence: a column with less offers nothing
_NEEDED, _LEAST = 0.2, 3e-4  # an offer must remove this share of the error, and this much
_ANSWERS, _ANSWERS_PER_LEVEL = 20_000, 5  # in the quick fit: at most, and at least
_DIRECTIONS = 6  # of the quick fit


def spaces(
    source: Input,
    record: Record,
    target: Target,
    read: Array,
    influence: Array,
    rng: np.random.Generator,
) -> Algorithm[list[tuple[Space, float]]]:
    """Those to search, each with its price. The first has only the `read` columns' own terms."""
    plain = source.space(read)
    if not plain.encoder.terms:
        names = [plain.encoder.name(index) for index in np.flatnonzero(read).tolist()]
        raise ValueError(
            f"The model reads only {names}, whose values do not repeat, so no direction can "
            "follow it. Pass the model's own encoding of them as X, and the steps after it."
        )
    offers = source.offers(influence >= _MATTERS)
    offers.sort(key=lambda offer: -influence[offer.index])
    room = len(record.answers()) // _ANSWERS_PER_LEVEL
    taken = np.cumsum([len(offer.numbers) for offer in offers])
    offers = [
        offer
        for offer, total in zip(offers, taken, strict=True)
        if offer.scale or (total <= room and total - len(offer.numbers) < MAX_LEVELS)
    ]
    if not offers:
        return [(plain, 0.0)]
    needed = yield from _needed(source.space(read, offers), offers, record, target, rng)
    levels = [offer for offer in needed if not offer.scale]
    looked_up = {(offer.index, offer.part) for offer in levels}
    numbers = [offer for offer in needed if offer.scale]
    numbers += [one for one in offers if one.scale and (one.index, one.part) in looked_up]
    found = [(plain, 0.0)] + ([(source.space(read, numbers), _NUMBERS)] if numbers else [])
    if levels:  # they take the place of their numbers
        own = read & [(index, "") not in looked_up for index in range(len(read))]
        found.append((source.space(own, needed), _LOOKUP * len(levels)))
    return found


def _needed(
    space: Space, offers: list[Column], record: Record, target: Target, rng: np.random.Generator
) -> Algorithm[list[Column]]:
    """Backward elimination, of levels before numbers, and of weak columns before strong ones."""
    search = Search(space, record.fitted(space, target, _ANSWERS), target, deepcopy(rng))
    yield from search.start(_DIRECTIONS)
    junta = search.best().junta
    points, values, _ = search.validation
    design = np.c_[search.training.points, np.ones(len(search.training.values), np.float32)]
    gram = (design.T @ design).astype(float)
    wanted = gram[:, :-1] @ junta.directions
    gram += np.diag(1e-5 * gram.diagonal() + 1e-9)

    def error(kept: Array) -> float:
        """With the coordinates that the `kept` terms can give."""
        kept = np.r_[kept, True]
        slopes = np.linalg.solve(gram[np.ix_(kept, kept)], wanted[kept])
        return target.error(values, junta.link(points[:, kept[:-1]] @ slopes[:-1] + slopes[-1]))

    columns, needed = space.encoder.columns, []  # type: ignore[union-attr]
    owners = np.repeat(range(len(columns)), [len(column.terms("")) for column in columns])
    kept = np.ones(len(owners), bool)
    least = error(kept)
    places = range(len(columns) - len(offers), len(columns))
    for place, offer in sorted(zip(places, offers, strict=True), key=_weakest_levels_first):
        yield
        without = error(others := kept & (owners != place))
        if without - least > max(_NEEDED * least, _LEAST if offer.scale else _LOOKUP):
            needed.append(offer)
        else:
            kept, least = others, without
    return needed


def _weakest_levels_first(placed: tuple[int, Column]) -> tuple[bool, int]:
    return bool(placed[1].scale), -placed[0]
