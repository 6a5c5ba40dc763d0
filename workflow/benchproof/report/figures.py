"""One print style for every figure, and one way to save it: PDF, SVG, PNG, its data and its caption."""

import html
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import ceil
from pathlib import Path
from typing import Any, TypedDict

import matplotlib as mpl
import polars as pl
from cycler import cycler
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from benchproof.core.errors import StudyError
from benchproof.core.records import write_atomically, write_json
from benchproof.core.text import printable
from benchproof.files.tables import write_table
from benchproof.report.fonts import covering
from benchproof.report.wrapping import wrap

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, ORANGE, SKY, PURPLE = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#56B4E9", "#CC79A7"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, SKY, PURPLE)
MARKERS = "osD^vP"
GREY = "#767676"
PNG_DPI = 200
# Real model ids are shorter than this, and any part of one may be what tells it from the next.
WHOLE_NAME = 50  # letters
# With no date or version inside, the same data gives the same bytes.
METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "svg": {"Date": None, "Creator": None},
}


class Style(TypedDict):
    width_in: float
    font: str
    font_size: float
    labels: dict[str, str]


DEFAULT_STYLE = Style(width_in=5.5, font="DejaVu Sans", font_size=8, labels={})


class Figures:
    """The figures of one topic."""

    def __init__(self, folder: Path, style: Style, simulated: bool = False) -> None:
        self.folder, self.width, self.font_size = folder, style["width_in"], style["font_size"]
        self._labels, self._simulated = style["labels"], simulated
        self._captions: dict[str, str] = {}
        self._settings = _settings(style)
        write_json(folder / "captions.json", self._captions)

    def label(self, name: str, share: float = 0.3) -> str:
        """The name to print for a model, level or heading, wrapped to a share of the figure's width."""
        letters = int(self.width * share * 72 / (self.font_size * 0.58))
        return "\n".join(wrap(printable(self._labels.get(name, name)), max(letters, 6)))

    def clipped(self, name: str, share: float = 0.3, lines: int = 3) -> str:
        """A label in so many lines, if it is very long. The end stays: such names often differ only there."""
        parts = self.label(name, share).split("\n")
        if len(parts) > lines and sum(map(len, parts)) > WHOLE_NAME:
            parts = [*parts[: lines - 1], f"…{parts[-1]}"]
        return "\n".join(parts)

    def pair(self, names: Sequence[str], share: float) -> str:
        """Two names on one line if they fit in this share of the width, or else one above the other."""
        first, second = (self.clipped(name, share, 2) for name in names)
        together = f"{first}, {second}"
        return together if "\n" not in together + self.label(together, share) else f"{first},\n{second}"

    def lines(self, count: float) -> float:
        """The height, in inches, of so many comfortably spaced lines of text."""
        return count * self.font_size * 1.45 / 72

    @contextmanager
    def draw(
        self, name: str, caption: str, data: pl.DataFrame, height: float, keys: Sequence[str] = ()
    ) -> Iterator[Figure]:
        """Yield an empty figure, `height` inches tall, and save it with a legend of the `keys` drawn."""
        longest = max((len(line) for key in keys for line in key.splitlines()), default=0)
        columns = max(1, min(len(keys), int(self.width / self.lines(0.42 * longest + 4))))
        height += self.lines(ceil(len(keys) / columns) * depth(keys) + bool(keys))
        with mpl.rc_context(self._settings):
            # Ticks are chosen again after the layout, and a new last one needs room for its label.
            layout = ConstrainedLayoutEngine(rect=(0, 0, 1 - self.lines(0.6) / self.width, 1))
            figure = Figure(figsize=(self.width, height), layout=layout)
            yield figure
            drawn = {
                label: mark
                for axes in figure.axes
                for mark, label in zip(*axes.get_legend_handles_labels(), strict=True)
            }
            if shown := [key for key in keys if key in drawn]:
                figure.legend([drawn[key] for key in shown], shown, loc="outside lower center", ncols=columns)
            if self._simulated:
                figure.suptitle("Simulated data", x=0.99, ha="right", color=GREY, size="small")
                caption = f"Simulated data. {caption}"
            texts = figure.findobj(Text)
            families, is_whole = covering(
                "".join(text.get_text() for text in texts), mpl.rcParams["font.family"]
            )
            for text in texts:
                text.set_fontfamily(families)
                # No SVG file can hold a control character.
                text.set_text("\n".join(map(printable, text.get_text().split("\n"))))
            if not is_whole:
                mpl.rcParams["svg.fonttype"] = "none"  # A browser can then use its own fonts.
                caption += " Some letters are boxes in the PDF and PNG: install a font that has them."
            # Laying out is the slow part, and once serves all three formats.
            if engine := figure.get_layout_engine():
                figure.set_dpi(PNG_DPI)
                engine.execute(figure)
                figure.set_layout_engine(None)
                for axes in figure.axes:  # The solver's last digits vary, and an SVG's ids depend on them.
                    left, bottom, width, height = (
                        round(each, 6) for each in axes.get_position(original=True).bounds
                    )
                    axes.set_position((left, bottom, width, height))
            for suffix, metadata in METADATA.items():
                figure.savefig(self.folder / f"{name}.{suffix}", dpi=PNG_DPI, metadata=metadata)
        write_table(self.folder / f"{name}.csv", data, None, self._simulated)
        self._captions[name] = caption
        write_json(self.folder / "captions.json", self._captions)
        # For `snakemake --report`, whose templates can include a file but cannot read JSON.
        markup = f"<p>{html.escape(caption)}</p>".encode("ascii", "xmlcharrefreplace")
        write_atomically(self.folder / "captions" / f"{name}.html", markup)


def depth(labels: Sequence[str]) -> int:
    """The lines of the tallest label."""
    return max((label.count("\n") + 1 for label in labels), default=1)


def _settings(style: Style) -> dict[Any, Any]:
    try:
        font_manager.findfont(font_manager.FontProperties(family=[style["font"]]), fallback_to_default=False)
    except ValueError:
        raise StudyError(
            f"figures.font: {style['font']!r} is not installed. "
            "DejaVu Sans, DejaVu Serif and STIXGeneral are always there."
        ) from None
    # Starting from the defaults keeps a user's matplotlibrc from changing a referee's figures.
    defaults = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    return defaults | {
        "font.family": [style["font"], "DejaVu Sans"],
        "font.size": style["font_size"],
        "axes.titlesize": "medium",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "axes.prop_cycle": cycler(color=PALETTE),
        "image.cmap": "cividis",
        "legend.frameon": False,
        "lines.linewidth": 1.1,
        "lines.markersize": 3.5,
        "figure.constrained_layout.use": False,
        "text.parse_math": False,
        "pdf.fonttype": 42,
        "svg.hashsalt": "benchproof",
    }
