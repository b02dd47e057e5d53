"""From several answers to one label for each item."""

from agreement.aggregation import blend, dawid_skene, mace
from agreement.aggregation.candidates import Candidates, Gold
from agreement.aggregation.result import Aggregation
from agreement.errors import DataError
from agreement.ratings import Ratings

_MODELS = {
    "majority": Candidates.vote_shares,
    "one-coin": blend.one_coin,
    "blend": blend.blend,
    "dawid-skene": dawid_skene.dawid_skene,
    "mace": mace.mace,
    "ebcc": dawid_skene.ebcc,
}
METHODS = ("default", *_MODELS)


def aggregate(ratings: Ratings, method: str = "default", gold: Gold | None = None) -> Aggregation:
    """`gold` maps items to known labels. These are held fixed, and teach the model whom to trust."""
    if method not in METHODS:
        raise DataError(f"Unknown method {method!r}. Choose from {', '.join(METHODS)}.")
    every_label = method in ("dawid-skene", "ebcc")
    candidates = Candidates(ratings, {} if gold is None else dict(gold), every_label)
    if method == "default":
        method = "blend" if blend.can_blend(candidates) else "one-coin"
    belief = _MODELS[method](candidates) if len(ratings) else candidates.votes
    return Aggregation(method, candidates, belief)
