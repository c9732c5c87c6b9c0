"""How a run divides its queries. Each stage takes a share of what is named beside it."""

from math import inf
from typing import NamedTuple


class Share(NamedTuple):
    """A `share` of some queries, kept between the `fewest` and the `most`."""

    share: float
    fewest: int = 0
    most: float = inf

    def of(self, queries: float) -> int:
        return int(min(max(self.share * queries, self.fewest), self.most))


# Every run begins with these. They are shares of the whole budget.
PILOT = Share(0.01, 6, 1200)  # tells labels from amounts, and looks for randomness that rows share
PILOT_IN_DOUBT = Share(0.05, 6, 10_000)  # in all, once it has seen signs of that
GRADIENT_CHECK = Share(0.15, most=768)  # if the user supplies a gradient
NEEDS_LESS_SMOOTHING = Share(0.02, most=800)  # under t="auto": each look at the longest t
SMOOTHING_TIME = Share(0.03, most=8400)  # if that is too long, how long should t be?

# The explicit method. These are shares of its own queries, and polish gets what they leave.
GRADIENTS = Share(0.04)
GRADIENTS_IF_AMPLE, AMPLE = Share(0.3), 250  # from that many queries for each input and direction
GRADIENTS_UNPOLISHED = Share(0.7)
PREVIEW = Share(0.005, 4, 10_000)  # for each fit before the search
LINK = Share(0.25, most=200)  # that local gradients must leave; less as n grows
SEARCH = Share(0.15, most=50_000)
SEARCH_BEFORE_POLISH = Share(0.03, most=50_000)
SCORE = Share(0.1)
# Of what is left after local gradients, this asks whether an amount varies outside their span:
LEFTOVER = Share(0.02, 16, 400)
# Of what local gradients leave, the search may take more:
SEARCH_IN_SPAN = Share(0.3, most=5000)  # if it knows or chooses directions, or fits amounts
SEARCH_AT_MOST = Share(0.9, 4)  # for the cells between many planes
TAILS = Share(0.25, most=20_000)  # of what the search leaves, for an amount whose tails are long

# The implicit method. Projections on the gradients get what these leave.
INNER_PRODUCTS = Share(1 / 8)  # of its own queries
MIXTURES = Share(0.1, most=4000)  # of a group's


class Certifying(NamedTuple):
    """A round that certifies. Each of these is a share of the round."""

    method: Share  # raises the lower bound
    method_if_ample: Share  # the same for what lies past `AMPLE_ROUND`
    noise: Share  # for the noise bound, while the method runs
    noise_if_ample: Share  # in its place, if that is more


AMPLE_ROUND, AMPLE_FOR_AMOUNTS = 400_000, 40_000
CERTIFYING_EXPLICIT = Certifying(Share(0.6), Share(0.35), Share(0.06), Share(0))
# Under a tolerance, an early round is wasted unless its margins are narrow, so they get more.
CERTIFYING_EARLY = Certifying(Share(0.45), Share(0.35), Share(0.1), Share(0))
# The noise bound's queries take longer to draw than the implicit method's own, so it gets few.
CERTIFYING_IMPLICIT = Certifying(Share(0.8), Share(0.8), Share(0.13, most=52_000), Share(0.006))

# The rest of such a round. If the witness leaves nothing to explain, it narrows the margins:
RESCORING_IF_NOISY, RESCORING_IF_CLEAN = Share(0.25), Share(0.9)  # the noise bound gets the rest
# Otherwise, each of these takes its share of what is left. The noise and spread bounds end it.
TOPPING_UP = Share(0.15)  # at most, for a score on too few points
STAND_IN = Share(0.7)  # to fit one
STAND_IN_DISTANCE = Share(0.8)  # to measure its distance from f
# For amounts, the score is topped up, and the spread bound gets the rest. It gets less if they
# have a correlation, and a stand-in may bound that.
SPREAD_FIRST = Share(0.6)
