"""An explanation in words, which claim no more than its numbers show."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from explorer.core.words import counted, listed
from explorer.models.explain.search import MAX_K

if TYPE_CHECKING:
    from explorer.models.explain.explanation import Explanation

Line = tuple[str, str]  # a title, which is empty on a line that goes on from the last, and its text
_PARTS, _PAIRS, _PROXIES = 12, 3, 12  # that are listed
_PROXY = 0.3  # the correlation at which an unread column is said to move with a direction
_RISING = 0.02  # of fidelity: the least gain over the last four directions that is pointed out
_VISIBLE = 0.001  # of fidelity: a smaller difference may not show in the printed digits


def sentence(found: Explanation) -> str:
    k, rows = found.surrogate.used, f"{found.score.rows:,} {found.score.on}"
    value, low, high = map(found.target.show, (found.fidelity, *found.interval))
    span, s = f" ({low} to {high})" * (found.interval[0] > -np.inf), "s" * (k == 1)
    if found.target.continuous:
        claim = f"follow{s} {found.name} with {found.target.measure} = {value}{span} on {rows}"
    else:
        claim = f"agree{s} with {found.name} on {value} of {rows}{span}"
    finding = f"{counted(k, 'direction')} {claim}, after {found.queries:,} queries."
    return " ".join([finding, *_warnings(found)])


def text(found: Explanation) -> str:
    lines = [*_directions(found), *_scores(found), *_columns(found), *_notes(found)]
    return "\n".join([sentence(found), *(f"  {title:<13}{line}" for title, line in lines)])


def highlights(found: Explanation) -> list[str]:
    """The formulas, the baselines, and whatever may make the score misleading."""
    titles = ("direction ", "not stable", "baselines", "by class", "by amount")
    shown = [line for line in (*_directions(found), *_scores(found)) if line[0].startswith(titles)]
    shown += [note for note in _notes(found) if note[0] != "read as"]
    return [f"{title.capitalize()}: {line.removesuffix('.')}." for title, line in shown]


def _warnings(found: Explanation) -> list[str]:
    warnings, show = [] if found.finished else ["The run had not ended."], found.target.show
    if found.interval[0] == -np.inf and found.fidelity > found.constant:
        warnings.append("Those are too few to bound the score.")
    elif found.interval[0] <= found.constant:
        warnings.append(
            f"That is not clearly better than a constant, which gets {show(found.constant)}."
        )
    classes = zip(found.target.sides, found.score.hits, found.score.counts, strict=False)
    if missed := [row for row in classes if row[1] < row[2] / 2]:
        label, hits, count = min(missed, key=lambda row: row[1] / row[2])
        warnings.append(f"It misses {count - hits:,} of the {count:,} rows of class {label}.")
    return warnings


def _directions(found: Explanation) -> list[Line]:
    surrogate, loadings, lines = found.surrogate, found.loadings, []
    said = [effect.sentence for effect in found.effects] + [""] * surrogate.used
    if not surrogate.kind.readable:
        lines = [(f"direction {j + 1}", effect) for j, effect in enumerate(said)]
        lines.append(("", loadings.caveat()))
    for j, formula in enumerate(surrogate.formulas[: surrogate.used * surrogate.kind.readable]):
        size = f"It is dense: {len(formula):,} terms count." * formula.dense
        lines += [(f"direction {j + 1}", str(formula)), ("", f"{said[j]} {size}".strip())]
        lines.append(("not stable", _unstable(found, j)))
    if any(formula.lookups for formula in surrogate.formulas):
        lines.append(("lookup", "a number for each value: see .loadings.to_pandas(levels=True)."))
    if surrogate.kind.readable and (spare := found.k - surrogate.used):
        lines.append(("not needed", f"the other {spare} added nothing, and are left at zero."))
    pairs = [f"{pair.first + 1} and {pair.second + 1}" for pair in found.interactions]
    if pairs[_PAIRS:]:
        pairs[_PAIRS:] = [f"and {counted(len(pairs) - _PAIRS, 'weaker pair')}"]
    if pairs:
        between = f"between directions {'; '.join(pairs)}. What one does depends on the other."
        lines.append(("interactions", between))
    return [line for line in lines if line[1]]


def _unstable(found: Explanation, j: int) -> str:
    loadings, formula = found.loadings, found.surrogate.formulas[j]
    if loadings.stable is not None and not loadings.stable[j]:
        return f"another seed found something else in place of direction {j + 1}."
    assert loadings.terms is not None
    terms = found.surrogate.encoder.terms
    shaky = [terms[at].label for at in formula.spelled if loadings.terms.unstable[at, j]]
    lacks = f"another seed found direction {j + 1} without {listed(shaky)}."
    return lacks if shaky and not formula.dense else ""


def _scores(found: Explanation) -> list[Line]:
    show = found.target.show
    baselines = f"a constant {show(found.constant)}, a linear model {show(found.linear)}"
    low, high = found.interval
    if found.finished and low > -np.inf and found.linear >= low - 1e-6:
        # Both scores vary by chance, so the gap must be the whole width of an interval.
        better = found.linear - found.fidelity > max(high - low, _VISIBLE)
        baselines += f". The linear model does {'better' if better else 'as well, within chance'}."
    lines = [("baselines", baselines)]
    counts = [f" of {count:,}" for count in found.score.counts] or [""] * len(found.by_amount)
    parts = zip(found.target.by_part(found.score).items(), counts, strict=True)
    scores = {f"{name}: {show(s)}{of}": s for (name, s), of in parts if not np.isnan(s)}
    if worst := sorted(scores, key=scores.__getitem__)[:_PARTS]:
        more = [f"{len(scores) - _PARTS} more do as well or better"] * (len(scores) > _PARTS)
        shown = [text for text in scores if text in worst] + more
        lines.append(("by class" if found.by_class else "by amount", "; ".join(shown)))
    if found.score.plain is not None:
        plain = f"the plain R² is {show(found.score.plain)}, and rests on a few rows."
        lines.append(("heavy tails", plain))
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
    if ks[-1] == MAX_K and rising:
        line += f". It is still rising, so a fit may need more than {MAX_K} directions."
    return line


def _columns(found: Explanation) -> list[Line]:
    loadings, lines = found.loadings, []
    if found.surrogate.kind.readable and "influence" not in found.notes:
        lines.append(("influence", loadings.summary()))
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


def _notes(found: Explanation) -> list[Line]:
    return [(title, line) for title, note in found.notes.items() for line in note.split("\n")]
