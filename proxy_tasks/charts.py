"""The look that all charts share."""

import io
from typing import Any

from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

# Told apart with the common kinds of colour blindness too.
COLOURS = ["#0b7f78", "#d1791b", "#5b62b8", "#b8467c", "#6b8e23", "#3a9fd8", "#8a6a4f", "#7a8785"]
INK = "#3c4a48"


def new_figure(columns: int = 1, rows: int = 1, height: float = 3.2, width: float = 9) -> tuple[Figure, Any]:
    """A figure and its axes. Pyplot is avoided, since its state is shared between a server's threads."""
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots(rows, columns)
    for one in figure.axes:
        one.set_prop_cycle(color=COLOURS)
        one.spines[["top", "right"]].set_visible(False)
        one.spines[["bottom", "left"]].set_color(INK)
        one.tick_params(colors=INK, labelsize=9)
    return figure, axes


def literal(text: str) -> str:
    """Users' text for a chart, where dollar signs would otherwise start a formula."""
    return text.replace("$", r"\$")


def to_svg(figure: Figure) -> bytes:
    drawn = io.BytesIO()
    FigureCanvasSVG(figure)
    figure.savefig(drawn, format="svg", transparent=True, metadata={"Date": None})
    return drawn.getvalue()
