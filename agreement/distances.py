"""How far apart two labels are. Labels are given by their index."""

from collections.abc import Callable

import numpy as np

from agreement.grouping import PAIRS_AT_ONCE, Cells, Floats, Ints, pairs_within, share


class Distance:
    """Any symmetric distance that is zero between a label and itself."""

    def __init__(self, between: Callable[[Ints, Ints], Floats]) -> None:
        self._between = between

    def __call__(self, first: Ints, second: Ints) -> Floats:
        return self._between(first, second)

    def to_group(self, cells: Cells) -> Floats:
        """For each cell, the sum of its label's distances to all the values in its group."""
        if cells.groups == 1:
            parts = np.array_split(cells.label, cells.label.size**2 // PAIRS_AT_ONCE + 1)
            return np.concatenate([self(part[:, None], cells.label) @ cells.count for part in parts])
        sums = np.zeros(cells.count.size)
        for left, right in pairs_within(cells.group):
            apart = self(cells.label[left], cells.label[right])
            np.add.at(sums, left, apart * cells.count[right])
            np.add.at(sums, right, apart * cells.count[left])
        return sums

    def within(self, cells: Cells) -> Floats:
        """For each group, the sum of distances over all ordered pairs of its values."""
        return cells.total(cells.count * self.to_group(cells))


class Nominal(Distance):
    def __init__(self) -> None:
        super().__init__(lambda first, second: (first != second).astype(float))

    def to_group(self, cells: Cells) -> Floats:
        return cells.size[cells.group] - cells.count


class Squared(Distance):
    def __init__(self, position: Floats) -> None:
        super().__init__(lambda first, second: (position[first] - position[second]) ** 2)
        self.position = position

    def to_group(self, cells: Cells) -> Floats:
        # Measured from each group's first value, so that large numbers lose no precision.
        x = self.position[cells.label]
        x = x - x[cells.first[cells.group]]
        off_centre = (x - share(cells.total(cells.count * x), cells.size, 0)[cells.group]) ** 2
        return cells.size[cells.group] * off_centre + cells.total(cells.count * off_centre)[cells.group]


class Absolute(Distance):
    """Positions must rise with the label's index."""

    def __init__(self, position: Floats) -> None:
        super().__init__(lambda first, second: np.abs(position[first] - position[second]))
        self.position = position

    def to_group(self, cells: Cells) -> Floats:
        first = cells.first[cells.group]
        x = self.position[cells.label] - self.position[cells.label[first]]

        def below_less_above(values: Floats) -> Floats:
            before = np.cumsum(values) - values
            return 2 * (before - before[first]) - cells.total(values)[cells.group]

        return x * below_less_above(cells.count) - below_less_above(cells.count * x)
