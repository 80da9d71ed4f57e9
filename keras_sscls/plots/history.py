"""A training's curves, from the rows of `history.csv`."""

from collections.abc import Mapping, Sequence
from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from keras_sscls.core.errors import SsclsError
from keras_sscls.plots import colours
from keras_sscls.plots.picture import Picture, as_percent, chart
from keras_sscls.tasks.scores import headline

History = Sequence[Mapping[str, float]]
Curves = Mapping[str, Mapping[float, float]]  # by name, a value for each epoch

_TERMS = {
    "loss_c1": "subnet 1",
    "loss_c2": "subnet 2",
    "loss_discriminator": "discriminator",
    "loss_entropy": "entropy",
    "loss_crf": "CRF",
    "loss_attention": "attention",
    "loss_span": "spans",
}
_MARKERS = "os^Dv"
_MAX_MARKERS = 20


def history_figure(history: History, best_epoch: int | None = None) -> Picture:
    """Draw each weighted loss term and the dev scores of `classifier.history`."""
    named = headline({key.removeprefix("dev_") for key in history[0]}) | {"span_f1": "span F1"}
    on_dev = _columns(history, {f"dev_{key}": name for key, name in named.items()})
    title = f"The training's losses{' and dev scores' * bool(on_dev)}, by epoch"
    figure, (losses, *others) = chart(title, 2 if on_dev else 1)
    terms = _columns(history, _TERMS)
    _draw(losses, {**_columns(history, {"loss": "total"}), **(terms if len(terms) > 1 else {})})
    losses.set_ylabel("training loss")
    for scores in others:
        _draw(scores, on_dev)
        if best_epoch:
            scores.axvline(best_epoch, color=colours.GREY, ls=":", label="the epoch kept")
        scores.set_ylabel("score on dev data")
        scores.yaxis.set_major_formatter(as_percent)
    for axes in (losses, *others):
        axes.legend(fontsize=9)
    return figure


def stability_figure(history: History) -> Picture:
    """Draw the DARLM paper's figure 4: equation 18 for each epoch of `classifier.history`."""
    if "stability" not in history[0]:
        raise SsclsError("stability is that of darlm's two subnets. Train with --model darlm.")
    return stabilities_figure(_columns(history, {"stability": "stability"}))


def stabilities_figure(curves: Curves) -> Picture:
    """Equation 18, with a line for each training."""
    figure, [axes] = chart("The share of training sentences that keep their subnet, by epoch", 1)
    _draw(axes, curves)
    axes.set(ylabel="stability ω", ylim=(-0.03, 1.03))
    axes.set_title("training sentences that suit the same subnet\nas an epoch before", fontsize=10)
    if len(curves) > 1:
        for text in axes.legend(fontsize=9).get_texts():
            text.set_parse_math(False)
    return figure


def _columns(history: History, names: Mapping[str, str]) -> Curves:
    kept = {key: name for key, name in names.items() if key in history[0]}
    return {name: {row["epoch"]: row[key] for row in history} for key, name in kept.items()}


def _draw(axes: Axes, curves: Curves) -> None:
    styles = zip(cycle(colours.LINES), cycle(_MARKERS))
    for (name, curve), (colour, marker) in zip(curves.items(), styles, strict=False):
        epochs, values, every = list(curve), list(curve.values()), 1 + len(curve) // _MAX_MARKERS
        axes.plot(epochs, values, color=colour, marker=marker, label=name, ms=4, markevery=every)
    axes.set_xlabel("epoch")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
