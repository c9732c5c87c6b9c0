"""From a fitted junta to an `Explanation`: its axes, its score, its loadings and its effects."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from explorer.core.checks import Array
from explorer.core.loadings import Loadings, shares
from explorer.inputs.base import Space
from explorer.learning.junta import Junta
from explorer.models.explain import effects, formulas, links, loadings
from explorer.models.explain.effects import Course, Interaction
from explorer.models.explain.explanation import Explanation
from explorer.models.explain.findings import Findings
from explorer.models.explain.rows import Rows, binned
from explorer.models.explain.search import Search
from explorer.models.explain.surrogate import Surrogate

_CHECKED = 20_000  # answers that a sentence is held against: more see rarer exceptions


class ExplanationBuilder:
    """For juntas in `space`."""

    def __init__(self, findings: Findings, space: Space) -> None:
        self._findings, self.space = findings, space
        self.points, whole = space.points(findings.real), findings.whole
        self._fitted = loadings.ColumnStatistics(space, findings.real)
        self._all = (
            self._fitted if whole is space else loadings.ColumnStatistics(whole, findings.real)
        )

    def dense(self, junta: Junta) -> Junta:
        """On uncorrelated coordinates, in the order of their effect."""
        directions, centre = junta.directions.copy(), self.space.centre
        for terms in self.space.categories:  # measure a category's levels from their average
            directions[terms] -= np.asarray(centre)[terms] @ directions[terms]
        return links.principal(replace(junta, directions=directions), self.points)[0]

    def formulas(self, junta: Junta, as_good: Callable[[Junta], bool]) -> tuple[Junta, Array]:
        """In the order of their effect, with the fewest digits `as_good`; and their scales.

        Those give each formula a leading 1.
        """
        coordinates, terms = junta.coordinates(self.points), self.space.encoder.terms
        deviations = np.where(coordinates.std(axis=0) > 0, coordinates.std(axis=0), 1)
        rises = junta.link.slopes(coordinates, np.diag(deviations))[:, :, -1].sum(axis=1) >= 0
        weights = junta.directions * self._fitted.deviations[:, None] * np.where(rises, 1, -1)
        leads = [formulas.leading(terms, column) for column in weights.T], np.arange(junta.k)
        order = np.argsort(-effects.total_effects(junta.link, coordinates), kind="stable")
        junta = links.turned(junta, np.diag(np.sign(junta.directions[leads]) / deviations))
        term_scales = np.array([[term.scale] for term in terms])
        scales = 1 / (junta.directions / term_scales)[leads]
        for digits in range(2, formulas.DIGITS + 1):
            coefficients = formulas.rounded(junta.directions / term_scales * scales, digits)
            short = replace(junta, directions=coefficients * term_scales / scales)
            if as_good(short):
                break
        return links.turned(short, np.eye(junta.k)[:, order]), scales[order]

    def build(
        self,
        junta: Junta,
        k: int = 0,
        scales: Array | None = None,
        replicates: Sequence[Junta] = (),
        search: Search | None = None,
    ) -> Explanation:
        """With at least k directions. The last has `replicates`, and the `search`'s answers."""
        findings, space = self._findings, self.space
        padded = links.first(junta, max(k, junta.k))
        surrogate, score = self._surrogate(padded, scales), findings.score(space, junta)
        said, pairs = self._effects(junta, surrogate, search)
        rows = Rows(
            findings.scored.positions,
            findings.truth,
            junta(findings.held(space)),
            padded.coordinates(findings.held(space)).astype(np.float32),
            *findings.known,
            findings.scored.table,
        )
        low = findings.shortfall(space, junta, score, search.training) if search else {}
        notes = findings.notes | low
        notes["guessed"] = "\n".join([*notes.pop("guessed").splitlines(), *space.guesses])
        curve = findings.curve | {junta.k: score.value, padded.k: score.value}
        return Explanation(
            **findings.about,
            surrogate=surrogate,
            target=findings.target,
            score=score,
            linear=score.value if findings.linear is None else findings.linear,
            curve=dict(sorted(curve.items())),
            loadings=self._loadings(padded, surrogate, replicates, junta.k),
            spectrum=findings.spectrum,
            finished=bool(replicates),
            notes={title: note for title, note in notes.items() if note},
            effects=binned(said, surrogate, rows, findings.target),
            interactions=pairs,
            rows=rows,
        )

    def _surrogate(self, junta: Junta, scales: Array | None) -> Surrogate:
        """With `scales`, its coordinates are formulas, which have no constant."""
        encoder, (lifted, offset) = self.space.encoder, self.space.lift(junta.directions)
        lifted = lifted if self.space.basis is None else lifted.astype(np.float32)
        shifts = np.zeros(junta.k)
        if scales is not None:
            scales = np.pad(scales, (0, junta.k - len(scales)), constant_values=1)
            shifts = scales * (offset + [t.centre / t.scale for t in encoder.terms] @ lifted)
        return Surrogate(
            type(self._findings.source),
            encoder,
            replace(junta, directions=lifted),
            offset,
            np.ones(junta.k) if scales is None else scales,
            shifts,
            self._fitted.deviations,
        )

    def _effects(
        self, junta: Junta, surrogate: Surrogate, search: Search | None
    ) -> tuple[list[tuple[str, int]], list[Interaction]]:
        """Without the answers of a `search`, nothing is said."""
        findings, real = self._findings, junta.coordinates(self.points)
        target = findings.target
        courses = [Course(junta.link, real, j, target) for j in range(junta.k)]
        if search is None:
            return [("", course.side) for course in courses], []
        fitted, kept_back = search.training.at_most(_CHECKED), search.validation.at_most(_CHECKED)
        points = fitted.points, kept_back.points, findings.held(self.space)
        coordinates = np.concatenate([junta.coordinates(each) for each in points])
        values = np.concatenate([fitted.values, kept_back.values, findings.truth])
        # On its own answers, a fit that has memorised them would confirm every interaction.
        unfitted = slice(len(fitted.values), None)
        pairs = effects.interactions(junta.link, coordinates[unfitted], values[unfitted], target)
        misses = target.observed(values) - junta.link.expected(coordinates, target)
        said = []
        for j, (course, notation) in enumerate(zip(courses, surrogate.notations, strict=False)):
            interacts = any(j in pair[:2] for pair in pairs)
            shown = np.array([surrogate.scales[j], surrogate.shifts[j]])
            sentence = course.sentence(coordinates[:, j], misses, interacts, notation, shown)
            said.append((sentence, course.side))
        return said, pairs

    def _loadings(
        self, junta: Junta, surrogate: Surrogate, replicates: Sequence[Junta], used: int
    ) -> Loadings:
        lifted, spare = surrogate.junta.directions, (0, junta.k - used)
        weights, findings = self._fitted.weights(lifted), self._findings
        arrays = {
            "weights": weights,
            "correlations": self._all.correlations(junta.coordinates(self.points)),
            "influence": self._linearised_influence(links.first(junta, used))
            if findings.influence is None
            else findings.influence,
            "read": np.ones(len(weights), bool) if findings.read is None else findings.read,
        }
        if replicates:
            ours = junta.directions[:, :used]
            matches = [loadings.matched(self.points, ours, one.directions) for one in replicates]
            again = [np.pad(self.space.lift(match)[0], [(0, 0), spare]) for match, _ in matches]
            arrays["errors"] = loadings.root_mean_square(
                [self._fitted.weights(one) - weights for one in again]
            )
            arrays["term_errors"] = loadings.root_mean_square([one - lifted for one in again])
            arrays["stability"] = np.pad(np.min([cosines for _, cosines in matches], axis=0), spare)
            arrays["stable_terms"] = np.all([one * lifted > 0 for one in again], axis=0)
        return loadings.assemble(surrogate, arrays)

    def _linearised_influence(self, junta: Junta) -> Array:
        """Total Sobol indices to first order: a column's variance times its mean squared slope."""
        principal, eigenvalues = links.principal(junta, self.points)
        return shares(
            self._fitted.weights(self.space.lift(principal.directions)[0]) ** 2 @ eigenvalues
        )
