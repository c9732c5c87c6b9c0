"""How many of the sentences that `explain` prints are false, on generated models.

Each sentence is read from the printed summary, and held against the model itself on fresh rows.
"""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

import explorer

SEEDS = range(2000, 2200)  # no constant was tuned on these
NAMES = list("abcdefgh")
CURVES = (
    lambda u: u,
    np.tanh,
    np.abs,
    lambda u: u**3 / 3,
    lambda u: np.exp(0.7 * u),
    lambda u: u.clip(0),
    lambda u: np.sin(2 * u),
    lambda u: 2 * np.exp(-((u - 0.5) ** 2)),
    lambda u: np.where(u < 2, np.tanh(u), -1),  # it turns back in a tail
)
MARGINS = (lambda z: z, lambda z: 3.5 * ndtr(z) - 1.75, lambda z: 1.5 * np.exp(z / 2) - 1.7)
ANSWERS = ("amounts", "amounts", "two amounts", "two classes", "rare class", "three classes")
TWISTS = ("none", "none", "none", "random", "repeats", "jagged", "invalid")

# A sentence is false past these.
ALWAYS, MOSTLY = 0.9, 2 / 3  # of a curve's movement, that goes the way that was said
TURN = 0.5  # of a curve's deviation, that it may go back by unsaid
JOINT = 0.01  # of the variance, that an interaction must have
MOVES = 0.2  # the correlation of a proxy
INFLUENCE = 0.1  # the error of a share


class Model:
    """Curves of 1 to 3 directions of 1 to 3 columns, as a sum or with a product. It has a twist.

    "random" adds noise, "repeats" has each row four times, "jagged" reads the last column in a way
    that no fit can follow, and "invalid" gives NaN where the last two columns are out of order.
    """

    def __init__(self, rng):
        self.rng, self.correlation = rng, rng.choice([0, 0.5, 0.9])
        self.margins = rng.choice(MARGINS, len(NAMES))
        self.answers, self.twist = rng.choice(ANSWERS), rng.choice(TWISTS)
        sizes = rng.integers(1, 4, rng.integers(1, 4))
        owners = np.repeat(range(len(sizes)), sizes)[:6]
        self.directions = np.zeros((len(NAMES), owners.max() + 1))
        weights = rng.uniform(0.5, 1.5, len(owners)) * rng.choice([-1, 1], len(owners))
        self.directions[rng.permutation(6)[: len(owners)], owners] = weights
        rows = self.rows(5000)
        self.directions /= (rows @ self.directions).std(axis=0)
        self.curves = rng.choice(CURVES, self.directions.shape[1])
        self.signs = rng.choice([-1, 1], len(self.curves))
        self.product = len(self.curves) > 1 and rng.random() < 0.4
        shares = {"two classes": [0.5], "rare class": [0.97], "three classes": [0.3, 0.7]}
        amounts = self.amount(rows)
        ends = amounts.min() + 0.01, amounts.max() - 0.01
        self.cuts = np.quantile(amounts, shares.get(self.answers, [])).clip(*ends)

    def rows(self, count):
        gaps = abs(np.subtract.outer(range(len(NAMES)), range(len(NAMES))))
        normal = self.rng.multivariate_normal(0 * gaps[0], self.correlation**gaps, count)
        rows = np.transpose([margin(z) for margin, z in zip(self.margins, normal.T, strict=True)])
        if self.twist == "invalid":
            rows[:, -1] = rows[:, -2] + self.rng.exponential(size=count)
        return rows

    def amount(self, rows):
        u = (rows @ self.directions).T
        total = sum(s * curve(v) for s, curve, v in zip(self.signs, self.curves, u, strict=True))
        total += 2 * np.tanh(u[0]) * np.tanh(u[1]) if self.product else 0
        return total + np.sin(5000 * rows[:, -1]) * (self.twist == "jagged")

    def sides(self, rows, noise=0):
        """What a direction can push towards, by the name that a sentence gives it."""
        amount = self.amount(rows) + noise
        if len(self.cuts):
            places = self.cuts.searchsorted(amount)
            return {name: 1.0 * (places == place) for place, name in enumerate("PQR")}
        parts = {"answers": amount}
        if self.answers == "two amounts":
            parts = {"first": amount, "second": np.tanh(rows @ self.directions[:, 0]) + noise}
        ways = {"higher": 1, "lower": -1}
        return {f"{way} {name}": ways[way] * parts[name] for name in parts for way in ways}

    def __call__(self, table):
        rows = table.to_numpy()
        sides = self.sides(rows, self.rng.normal(0, 0.3, len(rows)) * (self.twist == "random"))
        valid = (rows[:, -1] >= rows[:, -2]) | (self.twist != "invalid")
        if len(self.cuts):
            return np.where(valid, np.array([*sides])[np.argmax([*sides.values()], axis=0)], None)
        higher = {name[7:]: np.where(valid, y, np.nan) for name, y in sides.items() if "hi" in name}
        return higher.get("answers", higher)

    def reads(self, name):
        return self.directions[NAMES.index(name)].any() or (name, self.twist) == ("h", "jagged")


class Judge:
    """Moves fresh rows along one of the explanation's coordinates, and asks the model."""

    def __init__(self, model, found):
        self.model, self.found, self.rows = model, found, model.rows(4000)
        self.coordinates = found.transform(self.rows)
        slopes = found.transform(np.eye(len(NAMES))) - found.transform(np.zeros((1, len(NAMES))))
        self.steps = np.linalg.pinv(slopes)  # each moves one coordinate, and keeps the others

    def curves(self, j, side, ends=(-np.inf, np.inf)):
        """One side at rising values of coordinate j between `ends`, as (value, row)."""
        along = self.coordinates[:, j]
        grid = np.unique(np.quantile(along, ndtr(np.linspace(-2.6, 2.6, 40))).clip(*ends))
        moved = (self.rows + np.outer(value - along, self.steps[j]) for value in grid)
        return np.array([self.model.sides(rows)[side] for rows in moved])

    def rises(self, j, side, sign=1, ends=(-np.inf, np.inf)):
        """Whether the mean curve rises between `ends`, and never goes far back."""
        mean = sign * self.curves(j, side, ends).mean(axis=1)
        back = (np.maximum.accumulate(mean) - mean).max()
        return mean[-1] > mean[0] and back <= TURN * self.curves(j, side).mean(axis=1).std()

    def effect(self, j, sentence):
        """The kind of sentence, and whether it is true."""
        if said := re.fullmatch(
            r"Higher values (mostly )?push towards ([\w ]+)(, and.*)?\.", sentence
        ):
            changes = np.diff(self.curves(j, said[2]), axis=0)
            # A jagged column moves single rows both ways by chance, so their means decide there.
            changes = changes.mean(axis=1) if self.model.twist == "jagged" else changes
            one_way = changes.clip(0).sum() >= (MOSTLY if said[1] else ALWAYS) * abs(changes).sum()
            away = not said[3] or self.rises(j, said[3].removeprefix(", and away from "), -1)
            return "Pushes one way", one_way and away and self.rises(j, said[2])
        if stretches := re.findall(
            r"(towards|away from) ([\w ]+?)(?: up to about (\S+),|\.)", sentence
        ):
            ends = [-np.inf, *(float(end) for *_, end in stretches[:-1]), np.inf]
            return "Turns at a value", all(
                self.rises(j, side, 1 if way == "towards" else -1, ends[at : at + 2])
                for at, (way, side, _) in enumerate(stretches)
            )
        changes = [np.diff(self.curves(j, side), axis=0) for side in self.model.sides(self.rows)]
        if "depends on the other" in sentence:
            cancels = [
                abs(c.mean(axis=1)).sum() < ALWAYS * abs(c).mean(axis=1).sum() for c in changes
            ]
            return "Its way depends on the others", any(cancels)
        means = [c.mean(axis=1) for c in changes]
        return "Pushes both ways", any(abs(m.sum()) < MOSTLY * abs(m).sum() for m in means)

    def interact(self, i, j):
        """Whether swapping both coordinates does more than the sum of swapping each."""
        gaps = [
            np.roll(self.coordinates[:, at], by) - self.coordinates[:, at]
            for at, by in ((i, 1), (j, 2))
        ]
        first, second = np.outer(gaps[0], self.steps[i]), np.outer(gaps[1], self.steps[j])
        neither, one, other, both = (
            self.answers(self.rows + move) for move in (0, first, second, first + second)
        )
        joint = np.mean((neither - one - other + both) ** 2, axis=1) / 4
        return bool((joint > JOINT * neither.var(axis=1)).any())

    def answers(self, rows):
        return np.array([*self.model.sides(rows).values()])

    def influence(self):
        """Each column's total Sobol index, as a share of their sum, on the scale of the score."""
        target, swapped = self.found.target, np.roll(self.rows, 1, axis=0)

        def scaled(rows):
            answers = self.answers(rows)
            if len(self.model.cuts):
                return answers
            return target.scaled(answers[::2].T).T

        before = scaled(self.rows)
        after = (scaled(np.where(own, swapped, self.rows)) for own in np.eye(len(NAMES)))
        totals = np.array([np.sum((each - before) ** 2) for each in after])
        return dict(zip(NAMES, totals / totals.sum(), strict=True))


class Verdict(NamedTuple):
    kind: str
    true: bool
    text: str


def verdicts(model, found):
    judge, j = Judge(model, found), 0
    for line in str(found).splitlines()[1:]:
        title, text = line[2:15].strip(), line[15:]
        if title.startswith("direction"):
            j = int(title.split()[1]) - 1
        elif not title and (sentence := re.sub(r" ?It is dense.*", "", text)):
            yield Verdict(*judge.effect(j, sentence), f"{j + 1}: {sentence}")
        elif title == "interactions":
            for pair in re.findall(r"(\d+) and (\d+)", text):
                yield Verdict(
                    "Two directions interact", judge.interact(*(int(at) - 1 for at in pair)), text
                )
        elif title == "influence" and (shares := re.findall(r"(\w) <?([\d.]+)%", text)):
            truth = judge.influence()
            close = all(
                abs(float(share) / 100 - truth[name]) <= INFLUENCE for name, share in shares
            )
            yield Verdict("Each column's influence", close, f"{text} {truth}")
        elif title == "proxies":
            for name, at in re.findall(r"(\w) with direction (\d+)", text):
                pair = judge.rows[:, NAMES.index(name)], judge.coordinates[:, int(at) - 1]
                moves = abs(np.corrcoef(*pair)[0, 1]) >= MOVES
                yield Verdict("An unread column is a proxy", moves and not model.reads(name), name)
        elif title == "not followed":
            for name in re.findall(r"'(\w)'", text):
                yield Verdict("A column was not followed", model.reads(name), name)
        elif title == "repeats":
            yield Verdict("Rows repeat", model.twist == "repeats", text)
        elif title == "not steady":
            yield Verdict("The model is not steady", model.twist == "random", text)


def explained(seed):
    rng = np.random.default_rng(seed)
    model = Model(rng)
    rows = np.tile(model.rows(500), (4, 1)) if model.twist == "repeats" else model.rows(2000)
    queries = (2000, 10_000, None)[seed % 3]
    X = pd.DataFrame(rows, columns=NAMES)
    return model, explorer.explain(model, X, queries=queries, rng=seed, progress=False)


def rows():
    printed, false, directions = Counter(), Counter(), 0
    for seed in SEEDS:
        model, found = explained(seed)
        directions += found.k
        for kind, true, _ in verdicts(model, found):
            printed[kind] += 1
            false[kind] += not true
    for kind, count in printed.most_common():
        yield {"sentence": kind, "printed": count, "false": false[kind]}
    total = f"{false.total()} ({false.total() / printed.total():.1%})"
    yield {
        "sentence": f"All, on {directions} directions",
        "printed": printed.total(),
        "false": total,
    }
