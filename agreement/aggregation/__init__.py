"""From several answers to one label for each item."""

from agreement.aggregation.candidates import Candidates, Gold
from agreement.aggregation.mace import mace
from agreement.aggregation.result import Aggregation
from agreement.errors import DataError
from agreement.ratings import Ratings

_METHODS = {"default": mace, "majority": Candidates.vote_shares, "mace": mace}
METHODS = tuple(_METHODS)


def aggregate(ratings: Ratings, method: str = "default", gold: Gold | None = None) -> Aggregation:
    """`gold` maps items to known labels. These are held fixed, and teach the model whom to trust."""
    if method not in _METHODS:
        raise DataError(f"Unknown method {method!r}. Choose from {', '.join(METHODS)}.")
    candidates = Candidates(ratings, gold or {})
    belief = _METHODS[method](candidates) if len(ratings) else candidates.votes
    return Aggregation(method, candidates, belief)
