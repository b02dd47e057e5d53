"""The look that all charts share. Matplotlib is imported only once a chart is drawn."""

import io
import re
import threading
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from proxy_tasks.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Told apart with the common kinds of colour blindness too.
COLOURS = ["#0b7f78", "#d1791b", "#5b62b8", "#b8467c", "#6b8e23", "#3a9fd8", "#8a6a4f", "#7a8785"]
INK = "#3c4a48"
# In inches. At these widths, lettering comes out about as large as the page's.
FULL_WIDTH, HALF_WIDTH, PHONE_WIDTH = 9, 4.6, 3.4
LONGEST_LABEL = 22

_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_SVG_SETTINGS: Any = {"svg.fonttype": "none", "svg.hashsalt": "sluice"}
# Matplotlib's settings and fonts are shared between a server's threads.
_drawing = threading.RLock()
# Lettering is left to the viewer's fonts, so a script that Matplotlib's own font lacks does no harm.
warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from font|Matplotlib currently does not support")


def new_figure(
    columns: int = 1, rows: int = 1, height: float = 3.2, width: float = FULL_WIDTH
) -> tuple["Figure", Any]:
    """A figure and its axes. Pyplot is avoided, since its state is shared between a server's threads."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots(rows, columns)
    for one in figure.axes:
        one.set_prop_cycle(color=COLOURS)
        one.spines[["top", "right"]].set_visible(False)
        one.spines[["bottom", "left"]].set_color(INK)
        one.tick_params(colors=INK, labelsize=9)
        for axis in (one.xaxis, one.yaxis):
            axis.label.set(color=INK, size=9)
    return figure, axes


def literal(text: str) -> str:
    """Users' text for a chart, where dollar signs would otherwise start a formula."""
    return _NOT_IN_XML.sub(" ", text).replace("$", r"\$")


def short_label(text: str) -> str:
    return literal(text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 1]}…")


def add_legend(figure: "Figure", handles: Sequence[Any], names: Sequence[str], columns: int = 3) -> None:
    labels = [short_label(name) for name in names]
    spacing: Any = {"handlelength": 1.1, "handletextpad": 0.4, "columnspacing": 1}
    figure.legend(
        handles, labels, loc="outside upper center", ncols=columns, frameon=False, fontsize=9, **spacing
    )


def stacked_shares(
    groups: Sequence[str],
    parts: Sequence[str],
    counts: Any,
    colours: Sequence[str],
    width: float = HALF_WIDTH,
) -> "Figure":
    """A bar for each group, divided between the parts. `counts` has a row for each group."""
    # A phone has room for a legend of three short names abreast.
    columns = min(len(parts), 3)
    lines = len(groups) + (len(parts) - 1) // columns
    figure, axes = new_figure(height=0.8 + 0.24 * lines, width=width)
    percent = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    starts, places = percent.cumsum(axis=1) - percent, np.arange(len(groups))
    bars = [
        axes.barh(places, percent[:, part], 0.72, starts[:, part], color=colours[part])
        for part in range(len(parts))
    ]
    axes.set_yticks(places, [short_label(group) for group in groups])
    axes.set_xticks([0, 50, 100], ["0", "50%", "100%"])
    axes.set(xlim=(0, 100), ylim=(len(groups) - 0.4, -0.6))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    add_legend(figure, bars, parts, columns)
    return figure


def size_in_points(figure: "Figure", *, for_phone: bool = False) -> tuple[int, int]:
    """A phone gets a narrower layout, unless the figure has several panels to fit in."""
    with _drawing:  # Another thread may have narrowed it for a moment.
        width, height = figure.get_size_inches()
    return round(72 * (PHONE_WIDTH if for_phone and len(figure.axes) == 1 else width)), round(72 * height)


def to_svg(figure: "Figure", *, for_phone: bool = False) -> bytes:
    from matplotlib import rc_context

    drawn = io.BytesIO()
    with _drawing, rc_context(_SVG_SETTINGS):
        usual = figure.get_size_inches()
        figure.set_size_inches(*np.divide(size_in_points(figure, for_phone=for_phone), 72))
        try:
            figure.savefig(drawn, format="svg", transparent=True, metadata={"Date": None, "Creator": None})
        finally:
            figure.set_size_inches(*usual)
    return drawn.getvalue()


def to_pdf(figure: "Figure") -> bytes:
    """With TrueType fonts embedded, since publishers refuse Type 3. It changes the figure's fonts."""
    from matplotlib import rc_context
    from matplotlib.text import Text

    drawn = io.BytesIO()
    with _drawing, rc_context({"pdf.fonttype": 42}):
        figure.draw_without_rendering()  # Which fills in the tick labels.
        texts = figure.findobj(Text)
        families = _fonts_with({letter for text in texts for letter in text.get_text() if letter.strip()})
        for text in texts:
            text.set_fontfamily(families)
        figure.savefig(drawn, format="pdf", metadata={"CreationDate": None, "Creator": None})
    return drawn.getvalue()


def _fonts_with(letters: set[str]) -> list[str]:
    from matplotlib.font_manager import fontManager, get_font

    usable = [font for font in fontManager.ttflist if font.fname.lower().endswith((".ttf", ".ttc", ".otf"))]
    upright = [font for font in usable if font.style == "normal" and "Last Resort" not in font.name]
    families = []
    for font in sorted(upright, key=lambda font: (font.name != "DejaVu Sans", font.weight != 400, font.name)):
        face = get_font(font.fname)
        if found := {letter for letter in letters if face.get_char_index(ord(letter))}:
            families.append(font.name)
            letters = letters - found
        if not letters:
            return families or [font.name]
    raise InputError(f"This server has no font with “{min(letters)}” for a PDF. Download the chart as SVG.")
