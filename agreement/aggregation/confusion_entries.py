"""The entries of the annotators' confusion matrices that the data touch.

Whole matrices would take annotators × labels² numbers, which is too many with a hundred labels.
"""

from agreement.aggregation.candidates import Candidates
from agreement.grouping import Ints, compact


class ConfusionEntries:
    """A link is an answer beside one candidate. It falls in the entry (annotator, true class, answer).

    For each link: `candidate`, `entry`. For each entry: `row`, `on_diagonal`. For each row: `annotator`.
    """

    def __init__(self, candidates: Candidates, answers: Ints) -> None:
        classes = len(candidates.classes)
        answer, self.candidate = candidates.links(answers)
        rows, key = compact(candidates.ratings.annotator[answer] * classes + candidates.label[self.candidate])
        key *= classes
        key += candidates.answer[answer]
        del answer
        entries, self.entry = compact(key)
        self.row, self.annotator = entries // classes, rows // classes
        self.on_diagonal = rows[self.row] % classes == entries % classes
