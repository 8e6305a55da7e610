"""The plots that several lessons use. Each returns a figure, and takes a title that states the finding."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import StrMethodFormatter
from numpy.typing import ArrayLike

from helpers.canvas import (
    HONEST,
    LEAKY,
    OTHERS,
    TEST,
    TRAIN,
    TRUTH,
    UNUSED,
    VALIDATION,
    Picture,
    canvas,
    legend,
)

__all__ = [
    "HONEST", "LEAKY", "OTHERS", "TEST", "TRAIN", "TRUTH", "UNUSED", "VALIDATION",
    "bars", "dots", "folds", "lines", "scatter", "slider",
]  # fmt: skip

Marks = Mapping[str, float] | None


def folds(splits: Iterable[tuple[ArrayLike, ArrayLike]], n_rows: int, title: str, xlabel: str = "row") -> Picture:
    """One stripe for each (training positions, validation positions) pair."""
    pairs = list(splits)
    figure = canvas(title, xlabel, height=1.7 + 0.3 * len(pairs))
    axes = figure.axes[0]
    width = 0.85 if n_rows <= 120 else 1
    for number, (train, validation) in enumerate(pairs, 1):
        unused = np.setdiff1d(np.arange(n_rows), np.union1d(train, validation))
        roles = [
            ("training", train, TRAIN),
            ("validation", validation, VALIDATION),
            ("not used", unused, UNUSED),
        ]
        for label, rows, colour in roles:
            if spans := [(row - width / 2, width) for row in np.asarray(rows)]:
                axes.broken_barh(spans, (number - 0.4, 0.8), color=colour, label=label, linewidth=0)
    axes.set_yticks(range(1, len(pairs) + 1), [f"split {number + 1}" for number in range(len(pairs))])
    axes.invert_yaxis()
    axes.margins(x=0.01)
    return legend(figure)


def bars(
    series: Mapping[str, Mapping[str, float]],
    title: str,
    xlabel: str,
    colours: Sequence[str] = OTHERS,
    marks: Marks = None,
    number: str = "{:.3f}",
) -> Picture:
    """Horizontal bars, as {series: {row: value}}, one colour a series. `marks` are dashed reference lines."""
    rows = list(dict.fromkeys(row for values in series.values() for row in values))
    sharing = {row: [label for label in series if row in series[label]] for row in rows}
    most = max(map(len, sharing.values()))
    figure = canvas(title, xlabel, height=1.7 + len(rows) * (0.14 + 0.24 * most))
    axes = figure.axes[0]
    step = 0.75 / most
    for (label, values), colour in zip(series.items(), colours[: len(series)], strict=True):
        places = [rows.index(r) + step * (sharing[r].index(label) - (len(sharing[r]) - 1) / 2) for r in values]
        drawn = axes.barh(places, list(values.values()), 0.92 * step, color=colour, label=label)
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.8}
        axes.bar_label(drawn, fmt=number.format, padding=3, fontsize=9, bbox=backing)
    axes.set_yticks(range(len(rows)), rows)
    axes.invert_yaxis()
    axes.margins(x=0.12)
    return _finish(figure, axes.axvline, marks)


def dots(
    groups: Mapping[str, ArrayLike],
    title: str,
    xlabel: str,
    colours: Sequence[str] = OTHERS,
    marks: Marks = None,
) -> Picture:
    """A row of dots for each group of repeated results, with a bar at its mean."""
    figure = canvas(title, xlabel, height=1.7 + 0.55 * len(groups))
    axes = figure.axes[0]
    jitter = np.random.default_rng(0)
    for row, (group, colour) in enumerate(zip(groups.values(), colours[: len(groups)], strict=True)):
        values = np.asarray(group, dtype=float)
        heights = row + jitter.uniform(-0.22, 0.22, len(values))
        axes.scatter(values, heights, s=18, color=colour, alpha=0.6, linewidths=0)
        axes.vlines(values.mean(), row - 0.36, row + 0.36, color=TRUTH, linewidth=2, label="mean")
    axes.set_yticks(range(len(groups)), list(groups))
    axes.invert_yaxis()
    return _finish(figure, axes.axvline, marks)


def lines(
    x: ArrayLike,
    series: Mapping[str, ArrayLike],
    title: str,
    xlabel: str,
    ylabel: str,
    colours: Sequence[str] = OTHERS,
    marks: Marks = None,
    logx: bool = False,
) -> Picture:
    """One line for each series over the same x."""
    figure = canvas(title, xlabel, ylabel)
    axes = figure.axes[0]
    few = np.size(x) <= 12
    for index, ((label, y), colour) in enumerate(zip(series.items(), colours[: len(series)], strict=True)):
        axes.plot(x, y, color=colour, label=label, marker="os^Dv"[index % 5] if few else None, markersize=5)
    if logx:
        axes.set_xscale("log")
        axes.minorticks_off()
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        if few:
            axes.set_xticks(np.asarray(x))
    return _finish(figure, axes.axhline, marks)


def scatter(
    series: Mapping[str, tuple[ArrayLike, ArrayLike]],
    title: str,
    xlabel: str,
    ylabel: str,
    colours: Sequence[str] = OTHERS,
    marks: Marks = None,
) -> Picture:
    """Points, as {label: (x, y)}."""
    figure = canvas(title, xlabel, ylabel)
    axes = figure.axes[0]
    for (label, (x, y)), colour in zip(series.items(), colours[: len(series)], strict=True):
        axes.scatter(x, y, s=18, color=colour, alpha=0.65, linewidths=0, label=label)
    return _finish(figure, axes.axhline, marks)


def slider(draw: Callable[[Any], Picture], name: str, values: Sequence[Any], start: Any) -> None:
    """Redraw `draw(value)` as a slider moves. Where widgets cannot run, the figure for `start` stands in."""
    import ipywidgets
    from IPython.display import display

    first = draw(start)
    still, size = first._repr_mimebundle_()
    control = ipywidgets.SelectionSlider(options=list(values), value=start, description=name)
    control.continuous_update = False
    control.style.description_width = "initial"
    control.layout.width = "28em"
    image = ipywidgets.Image(value=still["image/png"], format="png", width=first.pixels)
    trouble = ipywidgets.Label()

    def redraw(change: Any) -> None:
        # An error in a widget's callback would otherwise go to a log that the learner never sees.
        try:
            image.value, trouble.value = draw(change.new).png(), ""
        except Exception as error:
            trouble.value = f"{name} = {change.new} raised {type(error).__name__}: {error}"

    control.observe(redraw, "value")
    live = ipywidgets.VBox([control, trouble, image])._repr_mimebundle_()
    display(live | still, metadata=size, raw=True)


def _finish(figure: Picture, rule: Callable[..., Any], marks: Marks) -> Picture:
    for index, (label, value) in enumerate((marks or {}).items()):
        rule(value, color=TRUTH, linestyle=("--", ":", "-.")[index % 3], linewidth=1.2, label=label)
    _separate_thousands(figure.axes[0])
    return legend(figure)


def _separate_thousands(axes: Axes) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        if max(axis.get_data_interval()) >= 10_000 and not axis.have_units():
            axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
