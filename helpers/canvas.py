"""The course's palette, and the blank figure that every plot starts from."""

import io
from collections.abc import Sequence
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

# Okabe and Ito's colour-blind-safe colours, and a violet. A colour means the same in every lesson.
TRAIN = "#0072B2"
VALIDATION = "#E69F00"
TEST = "#009E73"
LEAKY = "#D55E00"  # a method that flatters or misleads
HONEST = "#5D3A9B"  # its repair
TRUTH = "#222222"  # what the estimates aim at
UNUSED = "#DDDDDD"
OTHERS = ("#56B4E9", "#CC79A7", "#777777")  # for things with none of the meanings above

_DOTS_PER_INCH = 130
_PIXELS_PER_INCH = 96


class Picture(Figure):
    """A figure that shows itself as a cell's last line, on white so that it is legible in any theme."""

    def png(self) -> bytes:
        buffer = io.BytesIO()
        FigureCanvasAgg(self).print_png(buffer)  # savefig would draw it twice, which a slider cannot afford.
        return buffer.getvalue()

    @property
    def pixels(self) -> int:
        return round(self.get_figwidth() * _PIXELS_PER_INCH)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        bundle = {"image/png": self.png(), "text/plain": f"Figure: {self.get_suptitle()}"}
        return bundle, {"image/png": {"width": self.pixels}}


def canvas(
    title: str,
    xlabel: str = "",
    ylabel: str = "",
    panels: Sequence[str] = ("",),
    height: float = 3.6,
    sharey: bool = True,
) -> Picture:
    """An empty figure with one of `figure.axes` for each panel heading, side by side."""
    figure = Picture(figsize=(7.6, height), dpi=_DOTS_PER_INCH, facecolor="white", layout="constrained")
    figure.suptitle(title, x=0.01, ha="left", fontsize=12, fontweight="bold", wrap=True)
    for axes, heading in zip(figure.subplots(1, len(panels), sharey=sharey, squeeze=False)[0], panels):
        axes.set_title(heading, fontsize=10)
        axes.set_xlabel(xlabel)
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel(ylabel)
    return figure


def legend(figure: Picture) -> Picture:
    """Put every labelled artist in one legend below the axes, where it cannot cover the data."""
    entries = {label: handle for axes in figure.axes for handle, label in zip(*axes.get_legend_handles_labels())}
    if entries:
        columns = len(entries) if sum(len(label) + 8 for label in entries) < 95 else 2
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns, frameon=False)
    return figure
