"""Agreement, aggregation and normalization over a long table of (item, annotator, value).

Importing this needs only NumPy. docs/statistics.md gives each formula and when to use it.
"""

from agreement.aggregation import METHODS, aggregate
from agreement.aggregation.result import Aggregation
from agreement.annotators import Conduct, conduct, paces
from agreement.bounds import bounds_curve, bounds_kappa, bounds_overlap
from agreement.coefficient import Coefficient, reading
from agreement.cohen import PairAgreement, cohen_kappa, pairwise_kappa
from agreement.columns import label_name
from agreement.confusion import Confusion, confusion_matrix, most_confused
from agreement.errors import DataError
from agreement.fleiss import LabelAgreement, fleiss_kappa, gwet_ac1, observed_agreement, per_label
from agreement.krippendorff_alpha import alpha, alpha_without_each
from agreement.levels import LEVELS
from agreement.mixed_model import MixedFit, mixed_logistic, normalize_judgements
from agreement.ratings import Ratings
from agreement.replaying import Replay, replay
from agreement.scaling import ridits, z_scores
from agreement.stopping import unsettled
from agreement.summary import Summary, summarize

__all__ = [
    "LEVELS",
    "METHODS",
    "Aggregation",
    "Coefficient",
    "Conduct",
    "Confusion",
    "DataError",
    "LabelAgreement",
    "MixedFit",
    "PairAgreement",
    "Ratings",
    "Replay",
    "Summary",
    "aggregate",
    "alpha",
    "alpha_without_each",
    "bounds_curve",
    "bounds_kappa",
    "bounds_overlap",
    "cohen_kappa",
    "conduct",
    "confusion_matrix",
    "fleiss_kappa",
    "gwet_ac1",
    "label_name",
    "mixed_logistic",
    "most_confused",
    "normalize_judgements",
    "observed_agreement",
    "paces",
    "pairwise_kappa",
    "per_label",
    "reading",
    "replay",
    "ridits",
    "summarize",
    "unsettled",
    "z_scores",
]
