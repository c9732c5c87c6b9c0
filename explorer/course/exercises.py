"""The exercises. Each works out the right answer, and those that likely mistakes lead to.

One returns a line of confirmation, or raises a `Hint`. The notebooks hold the questions.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from explorer import functions
from explorer.core.gaussian import mixing
from explorer.course.marking import Hint, align, call, closed_form, compare, number, numbers
from explorer.questions.api import estimate
from explorer.tester.options import T_RANGE

_QUANTILES = ndtri((np.arange(1000) + 0.5) / 1000)  # a mean over these is a Gaussian mean


def fewest_directions(answer: Any) -> str:
    forms = np.array([[1, 1, 1, 0], [1, 0, 0, -1], [0, 1, 1, 1]])
    given = numbers(answer, (None, 4), "a list of vectors, each with 4 entries")
    needed = np.linalg.matrix_rank(forms)
    rebuilt = forms @ np.linalg.pinv(given) @ given
    if abs(rebuilt - forms).max() > 0.02:
        raise Hint("Your directions do not determine f. Each sum has to be a combination of them.")
    if len(given) > needed:
        raise Hint(
            f"Your {len(given)} directions determine f, but fewer will do. "
            "Is one of the three sums a combination of the others?"
        )
    return f"f reads 4 inputs through 3 sums, and is a {needed}-junta."


def smoothed_step(answer: Any) -> str:
    cases = [(u, t) for u in (-1.0, -0.3, 0.0, 0.5, 2.0) for t in (0.05, 0.3, 1.0)]
    given = numbers([call(answer, *case) for case in cases], (None,), "one number for each u and t")
    u, t = np.transpose(cases)
    c, sigma = np.exp(-t), np.sqrt(1 - np.exp(-2 * t))
    slips = [
        (ndtr(c * u / sigma), "That is the chance of +1. The other outcome counts -1, not 0."),
        (2 * ndtr(u / sigma) - 1, "The cloud is centred on c·u, not on u."),
        (
            2 * ndtr(c * u / np.sqrt(1 - c)) - 1,
            "Check sigma: it is sqrt(1 - c²), and c² = exp(-2t).",
        ),
        (2 * ndtr(c * u / sigma**2) - 1, "Divide by the standard deviation, not the variance."),
        (1 - 2 * ndtr(c * u / sigma), "The sign is reversed: a large u should give nearly +1."),
    ]
    otherwise = "Start with the chance that c·u + sigma·y > 0, for a standard Gaussian y."
    compare(given, 2 * ndtr(c * u / sigma) - 1, slips, otherwise)
    return "Smoothing turns the step into a Gaussian ramp, of width sigma/c."


def steepest_slope(answer: Any) -> str:
    c, sigma = mixing(0.02)
    slope = np.sqrt(2 / np.pi) * c / sigma
    slips = [
        (slope / 2, "The ramp climbs from -1 to +1, so there is a factor of 2."),
        (slope / c, "Nearly. The chain rule brings out c/sigma, not 1/sigma."),
        (slope * sigma / c, "That is 2Phi'(0). The chain rule brings out a factor too."),
    ]
    otherwise = "Differentiate your answer to 1.2 at u = 0, where Phi'(0) = 1/sqrt(2pi)."
    compare(number(answer), slope, slips, otherwise, within=0.015)
    return f"The slope is {slope:.2f}. No function into [-1, 1] is steeper after this smoothing."


def top_direction(answer: Any) -> str:
    rng = np.random.default_rng(0)
    frame = np.linalg.qr(rng.standard_normal((6, 6)))[0]
    # The mean, the widest spread and the largest mean square lie along three different lines.
    one_sided = rng.standard_normal((500, 6)) * [0.1, 1, 0.5, 0.4, 0.3, 0.2] + [2, 0, 0, 0, 0, 0]
    two_sided = rng.standard_normal((500, 6)) * [2, 0.1, 0.5, 0.4, 0.3, 0.2] + [0, 1, 0, 0, 0, 0]
    for gradients in (one_sided @ frame, two_sided @ frame):
        given = numbers(call(answer, gradients), (6,), "a vector with one entry for each column")
        vectors = np.linalg.eigh(gradients.T @ gradients)[1]
        centred = np.linalg.eigh(np.cov(gradients.T))[1][:, -1]
        slips = [
            (gradients.mean(axis=0), "That is the mean gradient, in which opposite slopes cancel."),
            (vectors[:, 0], "That has the smallest eigenvalue: eigh sorts them upwards."),
            (centred, "Do not subtract the mean, as np.cov does. A steady slope counts too."),
            *((row, "The eigenvectors are columns, not rows.") for row in vectors),
        ]
        otherwise = "Form A = G.T @ G / M from the M rows of G, and pass it to np.linalg.eigh."
        align(given, vectors[:, -1], slips, otherwise)
    return "That is gradient PCA."


def noisy_eigenvalue(answer: Any) -> str:
    rate, (c, _) = 0.2, mixing(0.15)
    clean = 2 / np.pi * c**2 / np.sqrt(1 - c**4)
    exact = (1 - 2 * rate) ** 2 * clean
    cancels = "A flipped label is not just lost: it cancels a good one. What is the mean label?"
    slips = [
        (clean, "That is the clean eigenvalue. What do the flips do to the mean label?"),
        ((1 - 2 * rate) * clean, "That is how a gradient shrinks. An eigenvalue is its square."),
        ((1 - rate) * clean, cancels),
        ((1 - rate) ** 2 * clean, cancels),
    ]
    otherwise = "Find the factor by which the flips shrink P_t f, and so each gradient."
    compare(number(answer), exact, slips, otherwise, within=0.02)
    return f"The eigenvalue falls from {clean:.3f} to {exact:.3f}."


def corner_eigenvector(answer: Any) -> str:
    axis = "Swapping u and v leaves f alone, so neither axis can be the favourite."
    slips = [
        ([1, 0], axis),
        ([0, 1], axis),
        ([1, -1], "That is the second eigenvector. Do the slopes along u and v share their sign?"),
    ]
    otherwise = "By symmetry A = [[a, b], [b, a]]. Find its eigenvectors, and the sign of b."
    align(numbers(answer, (2,), "a vector [along u, along v]"), [1, 1], slips, otherwise)
    return "The eigenvectors span the right plane, but are not the halfspaces' normals."


def distance(answer: Any) -> str:
    correlation = 0.64
    slips = [
        (1 - correlation, "A disagreement moves the product from +1 to -1, so it costs 2."),
        ((1 + correlation) / 2, "That is how often they agree."),
        (50 * (1 - correlation), "Give a share between 0 and 1, not a percentage."),
    ]
    otherwise = "The product f·g is -1 on a share d of the points, and +1 on the rest."
    compare(number(answer), (1 - correlation) / 2, slips, otherwise)
    return "Distance is (1 - correlation)/2."


def scoring_points(answer: Any) -> str:
    variance, margin, z = 1 - 0.8**2, 0.01, ndtri(0.975)
    exact = variance * (z / margin) ** 2
    slips = [
        (exact / variance, "That is for a variance of 1. A ±1 variable with mean 0.8 has less."),
        (exact / z**2, "That makes one standard error 0.01. A 95% interval takes 1.96 of them."),
        (exact / 4, "That is for a variable with values 0 and 1. The product is -1 or +1."),
        (np.sqrt(exact), "That is the root of N. The error falls as 1/sqrt(N), so square it."),
    ]
    otherwise = "Find the variance of one product f·g, then solve 1.96·sqrt(variance/N) = 0.01."
    compare(number(answer), exact, slips, otherwise, within=0.05)
    return f"About {round(exact, -2):,.0f} points, whatever the dimension is."


def halfspace_smoothness(answer: Any) -> str:
    exact, at_one = 2 * np.sqrt(2) / np.pi, 2 / np.pi * np.arccos(np.exp(-1))
    slips = [
        (at_one, "That is the ratio at t = 1. The bound has to hold at every t: try small ones."),
        (exact / np.sqrt(2), "For small t, arccos(exp(-t)) is close to sqrt(2t), not sqrt(t)."),
        (1, "That bound holds, but a smaller one does too."),
    ]
    otherwise = "Divide (2/pi)·arccos(exp(-t)) by sqrt(t), and find the largest value over t > 0."
    compare(number(answer), exact, slips, otherwise)
    return f"From s = {exact:.2f} on, the halfspace is its own witness."


def gram_eigenvalues(answer: Any) -> str:
    gradients = np.random.default_rng(0).standard_normal((8, 40)) * np.geomspace(3, 0.01, 40)
    gram, count = gradients @ gradients.T, len(gradients)
    exact = np.linalg.eigvalsh(gradients.T @ gradients / count)[::-1][:count]
    given = numbers(call(answer, gram), (count,), "one eigenvalue for each row of the matrix")
    diagonal = "Those come from the diagonal, which holds only the gradients' squared lengths."
    slips = [
        (count * exact, "Those are the Gram matrix's own. A is a mean over M gradients."),
        (np.sqrt(exact), "Those are square roots. The Gram matrix already holds squares."),
        *((np.sort(gram.diagonal())[::-1] / scale, diagonal) for scale in (1, count)),
    ]
    otherwise = "G.T @ G and G @ G.T share their nonzero eigenvalues. Which is A made from?"
    compare(np.sort(given)[::-1], exact, slips, otherwise)
    return "You found the spectrum of a 40 × 40 matrix from an 8 × 8 one."


def gram_cost(answer: Any) -> str:
    anchors, pairs = 64, 4000
    exact = 4 * anchors * pairs
    reused = "The values at one anchor serve every entry in its row and column."
    slips = [
        (exact / 2, "Each anchor needs both o(y) and o(y'), and each of those takes two queries."),
        (exact / 4, "That counts one query for each anchor and pair. Look at how o is defined."),
        (exact * anchors, reused),
        (exact * (anchors + 1) / 2, reused),
        (exact * (anchors - 1) / 2, reused),
        (exact * 10_000, "A query is one call to f, however long the point is."),
    ]
    otherwise = "Count the calls to f for one anchor and one pair (y, y'), then multiply."
    compare(number(answer), exact, slips, otherwise, within=0.025)
    return f"4·M·N = {exact:,}, and n is not in it."


def projection_length(answer: Any) -> str:
    gram, products = np.array([[4, 2], [2, 2]]), np.array([2, 3])
    weights = np.linalg.solve(gram, products)
    exact = np.sqrt(products @ weights)
    slips = [
        (exact**2, "That is the squared length."),
        (np.linalg.norm(products), "2 and 3 would be coordinates only for orthonormal gradients."),
        (np.sqrt(products**2 @ (1 / gram.diagonal())), "The gradients are not orthogonal."),
        (np.linalg.norm(weights), "You have the weights. Now find the length of a·g1 + b·g2."),
    ]
    otherwise = "The projection a·g1 + b·g2 has the same inner products with the gradients as z."
    compare(number(answer), exact, slips, otherwise, within=0.02)
    return "Inner products alone give the geometry. No list of n numbers was needed."


def halfspace_for_slab(answer: Any) -> str:
    mass = 0.7
    exact = 1 - 2 * (1 - mass) / 2  # one tail is wrong
    slips = [
        ((1 + exact) / 2, "That is how often they agree. Turn it into a correlation."),
        (2 * mass - 1, "The constant +1 gets that. Put the threshold at a boundary of the slab."),
        (0.5, "That was for a slab with half the mass. This one is wider."),
        (0, "A threshold at 0 gets that. Move it to a boundary of the slab."),
        (1, "A halfspace has one boundary and the slab has two, so one tail must be wrong."),
    ]
    otherwise = "Put the threshold at a boundary of the slab. How much mass is then mislabelled?"
    compare(number(answer), exact, slips, otherwise)
    return "The best halfspace gives up one tail."


def diagonal_link(answer: Any) -> str:
    outputs = [call(answer, w) for w in _QUANTILES]
    # As everywhere in the library, a boolean stands for ±1.
    signed = [2 * int(y) - 1 if isinstance(y, bool | np.bool_) else y for y in outputs]
    given = numbers(signed, (None,), "one number for each w")
    if abs(given).max() > 1 + 1e-9:
        raise Hint("A link has to stay within [-1, 1].")
    mean = 4 * ndtr(abs(_QUANTILES)) - 3  # E[f | w]
    score, best = np.mean(given * mean), np.mean(abs(mean))
    if score > best - 0.005:
        return f"Your link's correlation is {score:.2f}, the most that one direction allows."
    if np.allclose(given, -given[::-1]):
        hint = "It changes sign with w, but f is the same at (u, v) and (-u, -v)."
    elif score < -0.05:
        hint = "The sign is reversed: far out along the diagonal, u and v share their sign."
    elif abs(given).mean() < 0.99:
        hint = "Values between -1 and +1 waste correlation. Answer with the likelier label."
    else:
        hint = "f is +1 when |w| beats an independent |Gaussian|. From which |w| is that likelier?"
    raise Hint(f"Your link's correlation is {round(score, 2) + 0:.2f}, against {best:.2f}. {hint}")


def decoy_correlation(answer: Any) -> str:
    along_u, along_v = 0.55, 0.45  # the heights of the decoy's two terms
    slips = [
        (along_u, "That is what u gets. With v alone, the term in u averages to 0."),
        (along_v**2, "That uses E[f | v] as the link. Its sign does better."),
        (0, "A straight line in v gets little, but the link may be any function of v."),
    ]
    otherwise = "Find E[f | v]. The best link is its sign, and scores the mean of its size."
    compare(number(answer), along_v, slips, otherwise)
    return f"The top eigenvector gets {along_v:.2f}, and the second gets {along_u:.2f}."


def time_for_stripes(answer: Any) -> str:
    t, (low, high) = number(answer), T_RANGE
    if not low <= t <= high:
        raise Hint(f"Choose t between {low:g} and {high:g}.")
    result = estimate(functions.stripes(frequency=10), k=1, t=t, polish=False, progress=False)
    height = result.eigenvalues[0] / result.noise_floor
    outcome = f"At t = {t:g}, the top eigenvalue is {height:.1f} times the noise floor."
    if height < 10:
        raise Hint(
            f"{outcome} Most of a cloud spans {4 * mixing(t)[1]:.2f}, and a stripe is only "
            f"{np.pi / 10:.2f} wide. Thinner stripes need less smoothing."
        )
    return outcome


def supported_range(answer: Any) -> str:
    low, high = numbers(answer, (2,), "a pair (lowest, highest)")
    interval, ceiling = (0.28, 0.36), 1
    if not np.isclose(high, ceiling):
        raise Hint("The interval is about the witness found. What limits one that was missed?")
    if low < interval[0] - 0.005:
        raise Hint("True, but the run backs more: the best junta is no worse than the witness.")
    if low > interval[0] + 0.005:
        raise Hint("The witness's own score is uncertain. Use the low end of its interval.")
    return "A score is a lower bound on the best possible correlation."


def noise_bound(answer: Any) -> str:
    changed = 0.32
    exact = np.sqrt(1 - 2 * changed)
    slips = [
        (exact**2, "That is the mean product of two noisy labels. A witness meets only one."),
        (1 - changed, "That is how often neighbours agree. First find p from 2p(1 - p)."),
        ((1 - exact) / 2, "That is the share of flips, p. What does it leave of the correlation?"),
        ((1 + exact) / 2, "That is how often the best witness is right. Make it a correlation."),
    ]
    otherwise = "Neighbours disagree when just one is flipped. Solve 2p(1 - p) = 0.32 for p."
    compare(number(answer), exact, slips, otherwise)
    return "You bounded every smooth junta, and fitted none."


def distance_bounds(answer: Any) -> str:
    bounds = np.array([0.3, 0.74])
    exact = (1 - bounds[::-1]) / 2
    slips = [
        (exact[::-1], "Put the least first. A higher correlation is a smaller distance."),
        (2 * exact, "A disagreement moves the product from +1 to -1, so it costs 2."),
        (bounds, "Those are correlations. Turn each into a distance."),
        ([0, exact[1]], "The witness alone backs that. The upper bound rules out more."),
    ]
    otherwise = "Turn each bound into a distance, as in exercise 3.1."
    compare(numbers(answer, (2,), "a pair (least, most)"), exact, slips, otherwise)
    return "The witness shows how near f is, and only the upper bound shows how far."


def roughest_ruled_out(answer: Any) -> str:
    bound, level, t = 0.6, 0.8, 0.0001
    exact = (level - bound) / np.sqrt(t)
    slips = [
        ((level - bound) / t, "Smoothing costs s·sqrt(t), not s·t."),
        (level / np.sqrt(t), "The bound on P_t f has already used some of the room."),
        (exact / 2, "That is the room as a distance. s·sqrt(t) is a change of correlation."),
    ]
    otherwise = "The correlation with f is at most that with P_t f, plus s·sqrt(t)."
    compare(number(answer), exact, slips, otherwise)
    return f"Your proof says nothing of witnesses rougher than s = {exact:.0f}."


EXERCISES: dict[str, Callable[[Any], str]] = {
    "1.1": fewest_directions,
    "1.2": smoothed_step,
    "1.3": steepest_slope,
    "2.1": top_direction,
    "2.2": noisy_eigenvalue,
    "2.3": corner_eigenvector,
    "3.1": distance,
    "3.2": scoring_points,
    "3.3": halfspace_smoothness,
    "4.1": gram_eigenvalues,
    "4.2": gram_cost,
    "4.3": projection_length,
    "5.1": halfspace_for_slab,
    "5.2": diagonal_link,
    "6.1": decoy_correlation,
    "6.2": time_for_stripes,
    "6.3": supported_range,
    "7.1": noise_bound,
    "7.2": distance_bounds,
    "7.3": roughest_ruled_out,
    "8.1": closed_form(
        (15, 27),
        {(6, 18): "That is for v³ - 3v alone. Add level 1.", (16, 28): "u is not averaged away."},
        "v³ = (v³ - 3v) + 3v, and the first part has variance 6.",
    ),
    "8.2": closed_form(
        200,
        {100: "The cut is at half of eta.", 20: "The loss is the square root of k·eta."},
        "Find eta from sqrt(k·eta) = 0.2. The eigenvalues add up to 2 at most.",
    ),
    "9.1": closed_form(
        (0.5, 0.6),
        {(0.25, 0.36): "Those are shares of the variance. An error is in f's own units."},
        "The best junta leaves between 1 - upper and 1 - lower of the variance.",
    ),
    "9.2": closed_form(
        1 / 2,
        {1 / 3: "That is for the labels sign(uv).", 0: "An axis gives that. Try a diagonal."},
        "With d = (u + v)/sqrt(2), the mean of uv given d is (d² - 1)/2.",
    ),
}
