"""An explanation in words, which claim no more than its numbers show."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from explorer.core.words import counted, listed, percent
from explorer.inputs.base import KINDS
from explorer.models.explain.formulas import READABLE
from explorer.models.explain.search import MAX_K

if TYPE_CHECKING:
    from explorer.models.explain.explanation import Explanation

Line = tuple[str, str]  # a title, which is empty on a line that goes on from the last, and its text
_CLASSES, _FEATURES, _PAIRS, _PROXIES = 12, 5, 3, 12  # that are listed
_MATTERS = 0.02  # of all influence: a column that cannot be followed gets a warning above this
_PROXY = 0.3  # the correlation at which an unread column is said to move with a direction
_RISING = 0.02  # of fidelity: the least gain over the last four directions that is pointed out
_VISIBLE = 0.001  # of fidelity: a smaller difference may not show in the printed digits


def sentence(found: Explanation) -> str:
    rows = f"{found.score.rows:,} {found.scored_on}"
    claim = found.target.claim(found.used, found.name, found.score, rows)
    return " ".join([f"{claim}, after {found.queries:,} queries.", *_warnings(found)])


def text(found: Explanation) -> str:
    lines = [*_directions(found), *_scores(found), *_columns(found), *_readings(found)]
    return "\n".join([sentence(found), *(f"  {title:<13}{line}" for title, line in lines)])


def highlights(found: Explanation) -> list[str]:
    """The formulas, the baselines, and whatever may make the score misleading."""
    shown = [line for line in _directions(found) if line[0].startswith("direction ")]
    shown += [*(line for line in _scores(found) if line[0] in ("baselines", "by class"))]
    shown += [*(note for note in found.notes.items() if note[0] != "read as")]
    shown += [("guessed", guess) for guess in found.guesses]
    return [f"{title.capitalize()}: {line.removesuffix('.')}." for title, line in shown]


def _warnings(found: Explanation) -> list[str]:
    warnings, show = [] if found.finished else ["The run had not ended."], found.target.show
    if found.interval[0] == -np.inf and found.fidelity > found.constant:
        warnings.append("Those are too few to bound the score.")
    elif found.interval[0] <= found.constant:
        warnings.append(
            f"That is not clearly better than a constant, which gets {show(found.constant)}."
        )
    if missed := [row for row in _classes(found) if row[1] < row[2] / 2]:
        label, hits, count = min(missed, key=lambda row: row[1] / row[2])
        warnings.append(f"It misses {count - hits:,} of the {count:,} rows of class {label}.")
    for index in found.encoder.unfollowed:
        if found.loadings.influence[index] > _MATTERS:
            warnings.append(
                f"The model reads {found.encoder.name(index)!r}, whose values seldom repeat or are "
                "lists, so a direction cannot follow it. Convert it to numbers, dates or levels."
            )
    return warnings


def _directions(found: Explanation) -> list[Line]:
    loadings, lines = found.loadings, []
    readable, counts = KINDS[found.kind].readable, np.count_nonzero(found.junta.directions, axis=0)
    for j, formula in enumerate(found.formulas[: found.used] if readable else []):
        lines.append((f"direction {j + 1}", formula))
        said = [effect.sentence for effect in found.effects[j : j + 1]]
        said += [f"It is dense: {counts[j]:,} terms count."] if counts[j] > READABLE else []
        if loadings.stable is not None and not loadings.stable[j]:
            said.append("It is not stable: another seed found a different direction.")
        elif counts[j] <= READABLE and (shaky := loadings.unstable_terms(j)):
            names = ", ".join(found.encoder.terms[term].label for term in shaky)
            said.append(f"Under another seed, these terms were not stable: {names}.")
        lines += [("", " ".join(said))] if said else []
    if not readable:
        lines += [(f"direction {j + 1}", effect.sentence) for j, effect in enumerate(found.effects)]
        lines += [("", loadings.caveat())] if loadings.caveat() else []
    elif found.used < found.k:
        lines.append(
            ("not needed", f"the other {found.k - found.used} added nothing, and are left at zero.")
        )
    pairs = [f"{pair.first + 1} and {pair.second + 1}" for pair in found.interactions]
    if pairs[_PAIRS:]:
        pairs[_PAIRS:] = [f"and {counted(len(pairs) - _PAIRS, 'weaker pair')}"]
    if pairs:
        between = f"between directions {'; '.join(pairs)}. What one does depends on the other."
        lines.append(("interactions", between))
    return lines


def _scores(found: Explanation) -> list[Line]:
    show = found.target.show
    baselines = f"a constant {show(found.constant)}, a linear model {show(found.linear)}"
    low, high = found.interval
    if found.finished and low > -np.inf and found.linear >= low - 1e-6:
        # Both scores vary by chance, so the gap must be the whole width of an interval.
        better = found.linear - found.fidelity > max(high - low, _VISIBLE)
        baselines += f". The linear model does {'better' if better else 'as well, within chance'}."
    lines = [("baselines", baselines)]
    if classes := [row for row in _classes(found) if row[2]]:
        worst = sorted(classes, key=lambda row: row[1] / row[2])[:_CLASSES]
        shown = [
            f"{c}: {show(hits / n)} of {n:,}" for c, hits, n in classes if (c, hits, n) in worst
        ]
        more = [f"{len(classes) - _CLASSES} more do better"] if len(classes) > _CLASSES else []
        lines.append(("by class", "; ".join(shown + more)))
    if found.score.plain is not None:
        lines.append(
            ("heavy tails", f"the plain R² is {show(found.score.plain)}, and rests on a few rows.")
        )
    if len(found.curve) > 1:
        lines.append(("against k", _curve(found)))
    return lines


def _curve(found: Explanation) -> str:
    """The scores up to two steps past ours, and the best of the rest."""
    ks, scores = list(found.curve), list(found.curve.values())
    near = ks.index(found.k) + 3
    shown = [*range(len(ks))[:near], *([near + int(np.argmax(scores[near:]))] if ks[near:] else [])]
    line = "; ".join(f"{ks[i]}: {found.target.show(scores[i])}" for i in shown)
    earlier = max((found.curve[k] for k in ks if k <= MAX_K - 4), default=1)
    rising = scores[-1] - earlier > max(_RISING, found.fidelity - found.interval[0])
    if ks[-1] == MAX_K and rising and "too few" not in found.notes:
        line += f". It is still rising, so a fit may need more than {MAX_K} directions."
    return line


def _columns(found: Explanation) -> list[Line]:
    loadings, lines = found.loadings, []
    if KINDS[found.kind].readable:
        strongest = loadings.strongest(_FEATURES)
        named = ", ".join(
            f"{loadings.features[i]} {percent(loadings.influence[i])}" for i in strongest
        )
        lines.append(("influence", f"{named}. {loadings.hidden(_FEATURES)}".strip()))
    sizes = abs(loadings.correlations).max(axis=1) * ~loadings.read
    least = max(_PROXY, 2 / np.sqrt(found.score.rows))  # about four standard errors
    proxies = [row for row in np.argsort(-sizes, kind="stable").tolist() if sizes[row] >= least]
    if proxies:
        pairs = [(row, abs(loadings.correlations[row]).argmax()) for row in proxies]
        each = [
            f"{loadings.features[row]} with direction {j + 1} ({loadings.correlations[row, j]:.2f})"
            for row, j in pairs
        ]
        moving = "no answer was traced to these, but they move with a direction"
        lines.append(("proxies", f"{moving}: {listed(each, _PROXIES)}."))
    return lines


def _readings(found: Explanation) -> list[Line]:
    return [*found.notes.items(), *(("guessed", guess) for guess in found.guesses)]


def _classes(found: Explanation) -> list[tuple[str, int, int]]:
    return list(zip(found.target.sides, found.score.hits, found.score.counts, strict=False))
