"""What a user can do with their hands on the panels. Each module is one such thing."""

from explorer.app.tools.base import Hand
from explorer.app.tools.loading import Loading
from explorer.app.tools.painting import Painting
from explorer.app.tools.probing import Probing
from explorer.app.tools.searching import Searching


def new_hands(may_change_function: bool) -> list[Hand]:
    """A new set, for one explorer."""
    painting = Painting(may_change_function)
    return [Probing(painting), painting, Searching(painting), Loading()]
