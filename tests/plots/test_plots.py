import itertools
import re
import subprocess
import sys
from dataclasses import replace

import lxml.etree
import matplotlib
import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex, to_rgb
from numpy.testing import assert_allclose

from keras_sscls import SsclsError, plots
from keras_sscls.plots import colours, sheet, wording
from keras_sscls.plots.confusion import Confusion
from tests.support import ROOT
from tests.support.explained import AWKWARD, document, explanation, random_scores

HISTORY = [
    {"epoch": 1, "loss": 3, "loss_c1": 2, "loss_c2": 1, "stability": 0, "dev_accuracy": 0.5},
    {"epoch": 2, "loss": 1, "loss_c1": 0.7, "loss_c2": 0.3, "stability": 0.9, "dev_accuracy": 0.8},
]


def written(figure):
    return [text.get_text() for text in figure.axes[0].texts]


def assert_readable(figure):
    """All of its text lies within it, and none lies on another."""
    renderer = FigureCanvasAgg(figure).get_renderer()  # or each text would make its own
    boxes = [text.get_window_extent(renderer).padded(-1.5) for text in figure.axes[0].texts]
    left, low, right, high = np.array([box.extents for box in boxes]).T
    assert min(left.min(), low.min()) >= 0
    assert right.max() <= figure.bbox.xmax
    assert high.max() <= figure.bbox.ymax
    meet = (left[:, None] < right) & (left < right[:, None])
    meet &= (low[:, None] < high) & (low < high[:, None])
    assert not np.triu(meet, 1).any()
    assert min(text.get_fontsize() for text in figure.axes[0].texts) >= 6


def lines_of(axes):
    return {line.get_label(): list(line.get_ydata()) for line in axes.lines}


def test_the_chosen_subnet_leads_and_the_other_has_no_answer_and_no_colour():
    attention = [[0.8, 0.2], [0.4, 0.6]]
    figure = plots.attention_figure([explanation("good day", ["good", "day"], attention)], ["no"])
    assert written(figure) == [
        *["yes (90%), but labelled no", "share of attention:", "0", "0.6"],
        *["subnet 2 (chosen)", "good", "day"],
        *["subnet 1 (not used)", "good", "day"],
    ]
    cells = [box for box in figure.axes[0].patches if box.get_fill()]
    blues = matplotlib.colormaps["Blues"]
    expected = [to_hex(blues(weight / 0.6)) for weight in attention[1]]
    assert [to_hex(cell.get_facecolor()) for cell in cells[:2]] == expected
    assert all(np.ptp(cell.get_facecolor()[:3]) == 0 for cell in cells[2:])
    [outline] = [box for box in figure.axes[0].patches if box.get_lw() and not box.get_fill()]
    assert outline.get_y() == cells[0].get_y()


def test_long_texts_wrap_and_several_make_one_figure():
    tokens = ["considerable", "a"] * 60
    long = explanation(" ".join(tokens), tokens, [[0.01] * 120] * 3, 1, ())
    figure = plots.attention_figure([long, explanation("a", ["a"], [[1], [1]])])
    assert figure.get_figwidth() < 11
    assert written(figure).count("considerable") == 3 * 60
    assert "hop 3" in written(figure)
    assert_readable(figure)


@pytest.mark.parametrize(
    ("words", "seen"),
    [
        (["لم", "يصل", "!"], [2, 1, 0]),
        (["لم", "order", "-", "12", "يصل"], [4, 1, 2, 3, 0]),
        (["say", "لم", "يصل", "!"], [0, 2, 1, 3]),
    ],
)
def test_each_script_runs_in_its_own_direction(words, seen):
    figure = plots.attention_figure(explanation(" ".join(words), words, [[1] * len(words)], 1, ()))
    x = {text.get_text(): text.get_position()[0] for text in figure.axes[0].texts}
    assert sorted(words, key=x.get) == [words[index] for index in seen]


def test_a_doubted_model_says_so():
    texts = [explanation("a", ["a"], [[1], [1]])]
    for draw, trusted in (
        (plots.attention_figure, texts),
        (plots.words_figure, texts),
        (plots.document_figure, document("ab")),
    ):
        doubted = [replace(each, doubted=True) for each in trusted]
        assert " ".join(written(draw(doubted))) == " ".join(
            [wording.CAUTION, *written(draw(trusted))]
        )


def test_the_maps_of_a_document_and_its_coloured_sentences():
    figure = plots.document_figure(document("aab"), np.array(list("abb")))
    attention, window, signal = (a.images[0].get_array() for a in figure.axes[1::4])
    assert_allclose(attention, [[0.7, 0.3, 0], [0, 0.7, 0.3], [0, 0, 1]])
    assert_allclose(window, [[1, 0.5, 0], [0, 1, 0.5], [0, 0, 1]])
    assert signal.tolist() == [[1, 0, 0], [0, 1, 1], [0, 1, 1]]
    assert written(figure)[-7:-3] == ["2", "a (80%)", "Sentence 2.", "✗ labelled b"]
    first, second, third = (box.get_facecolor() for box in figure.axes[0].patches[::2])
    assert first == second != third
    assert_readable(figure)
    unlabelled = plots.document_figure([document("aab")])
    maps = [axes.images[0].get_array().tolist() for axes in unlabelled.axes[1::4]]
    assert maps == [attention.tolist(), window.tolist()]


@pytest.mark.slow
def test_a_long_document_is_drawn_in_bands_and_segments():
    labels = [f"label {index // 2 % 100}" for index in range(280)]
    figure = plots.document_figure([document(labels)], [labels])
    images = [axes.images[0].get_array() for axes in figure.axes if axes.images]
    attention, _, signal = (np.hstack(images[2 * kind :: 6]) for kind in range(3))
    assert attention.shape == (7, 280)
    assert_allclose(attention[:, 200], [0, 0, 0, 0.7, 0.3, 0, 0])
    assert signal[4, :-1].tolist() == [a == b for a, b in itertools.pairwise(labels)]
    assert {"199–200", "label 99", "Sentence 199."} < set(written(figure))
    assert re.findall(r"\d+", written(figure)[-1]) == ["120", "140"]  # segments: shown, and in all
    assert_readable(figure)
    with pytest.raises(SsclsError, match="2,001"):
        plots.document_figure([document("a" * 2001)])


def test_the_most_attended_words_of_each_subnet():
    texts = [
        explanation("What is it", ["what", "is", "it"], [[0.6, 0.3, 0.1], [0.1, 0.2, 0.7]]),
        explanation("What it", ["what", "it"], [[0.9, 0.1], [0.4, 0.6]]),
        explanation("is what", ["is", "what"], [[0.7, 0.3], [0.1, 0.9]]),
    ]
    assert written(plots.words_figure(texts))[1:] == [
        *["subnet 1", "What", "2 of 3", "is", "1 of 2"],
        *["subnet 2", "it", "2 of 2", "What", "1 of 3"],
    ]


@pytest.mark.slow
def test_a_hundred_labels_stay_readable():
    labels = [f"{'shop > orders > ' * 4}intent {index:03}" for index in range(100)]
    scores = random_scores(labels, 400)
    figure = plots.confusion_figure(scores)
    assert len({text for text in written(figure) if "intent" in text}) == 100
    counts = [int(text) for text in written(figure)[:-3] if text.isdigit()]
    assert sum(counts) == 400
    assert_readable(figure)


def test_of_too_many_labels_the_most_confused_are_kept():
    scores = random_scores([f"{index:03}" for index in range(300)], 300)
    scores["confusion"]["299"] = {"298": 9}
    view = Confusion.of(scores)
    assert (len(view.labels), view.labels[-2:], view.counts[-1, -2]) == (120, ["298", "299"], 9)
    assert set(re.findall(r"\d+", view.note)) == {"300", "120"}


def test_the_curves_are_the_historys():
    losses, dev = plots.history_figure(HISTORY, best_epoch=2).axes
    assert lines_of(losses) == {"total": [3, 1], "subnet 1": [2, 0.7], "subnet 2": [1, 0.3]}
    assert lines_of(dev)["accuracy"] == [0.5, 0.8]
    assert list(dev.lines[-1].get_xdata()) == [2, 2]
    assert len({line.get_marker() for line in losses.lines}) == 3  # for a grey print
    assert lines_of(plots.stability_figure(HISTORY).axes[0]) == {"stability": [0, 0.9]}
    with pytest.raises(SsclsError, match="--model darlm"):
        plots.stability_figure([{"epoch": 1}])


def test_the_calibration_figure_is_the_scores():
    scores = random_scores(list("abc"), 200)
    bins, kept = plots.calibration_figure(scores).axes
    expected = [[row["confidence"], row["accuracy"]] for row in scores["calibration"]]
    assert bins.collections[0].get_offsets().tolist() == expected
    expected = [[row["coverage"], row["accuracy"]] for row in scores["coverage"]]
    assert kept.lines[0].get_xydata().tolist() == expected


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_text_stays_text_in_every_picture(tmp_path, suffix, capsys):
    texts = [explanation(t, [t], [[1], [1]], answers=[(t, 0.5)] * 2) for t in AWKWARD]
    figures = [
        plots.attention_figure(texts, list(AWKWARD)),
        plots.document_figure([document(list(AWKWARD), list(AWKWARD))], [list(AWKWARD)[::-1]]),
        plots.confusion_figure(random_scores(list(AWKWARD), 9)),
        plots.words_figure(texts),
    ]
    for figure in figures:
        plots.save_figure(figure, path := tmp_path / f"a.{suffix}")
        assert all(shown[:28] in "".join(written(figure)) for shown in AWKWARD.values())
        if suffix == "svg":
            assert not lxml.etree.parse(path).xpath("//*[local-name() = 'script']")
        else:
            assert suffix.upper().encode() in path.read_bytes()[:4]
        if suffix == "pdf":
            fonts = set(re.findall(rb"/Subtype /(\w*Type\d)\b", path.read_bytes()))
            assert fonts == {b"Type0", b"CIDFontType2"}  # embedded TrueType, and no Type 3
    assert capsys.readouterr().err == ""


@pytest.fixture
def only_font(tmp_path, monkeypatch):
    """The machine has one font, with one glyph."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0)), pen.lineTo((900, 0)), pen.lineTo((450, 700)), pen.closePath()
    font = FontBuilder(1000, isTTF=True)
    font.setupGlyphOrder([".notdef", "only"])
    font.setupCharacterMap({ord("私"): "only"})
    font.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "only": pen.glyph()})
    font.setupHorizontalMetrics(dict.fromkeys([".notdef", "only"], (1000, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "One Glyph", "styleName": "Regular"})
    font.setupOS2(), font.setupPost(), font.save(tmp_path / "one.ttf")
    (tmp_path / "damaged.ttf").write_text("no font")
    paths = [str(path) for path in tmp_path.glob("*.ttf")]
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: paths)
    monkeypatch.setattr(font_manager.fontManager, "ttflist", font_manager.fontManager.ttflist[:])
    sheet.installed_families.cache_clear(), sheet.family_with.cache_clear()
    yield
    sheet.installed_families.cache_clear(), sheet.family_with.cache_clear()


@pytest.mark.usefixtures("only_font")
def test_an_installed_font_is_used_and_a_missing_glyph_is_warned_of_once(tmp_path, capsys, recwarn):
    figure = plots.attention_figure(explanation("私", ["私"], [[1]] * 2))
    figure.savefig(tmp_path / "a.png")  # matplotlib would warn of a glyph that it lacks
    assert (capsys.readouterr().err, recwarn.list) == ("", [])
    figure = plots.attention_figure(explanation("私 は", ["私", "は"], [[1, 0]] * 2))
    plots.save_figure(figure, tmp_path / "a.png")
    [warning] = capsys.readouterr().err.splitlines()
    assert set(warning) & {"私", "は"} == {"は"}
    assert ".html" in warning
    assert recwarn.list == []


def test_shades_darken_steadily_and_text_stands_out_on_each():
    def luminance(colour):  # WCAG's
        parts = np.array(to_rgb(colour))
        linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722]

    shares = np.linspace(0, 1, 41)
    behind = np.array([luminance(colours.shade(share)) for share in shares]) + 0.05
    text = np.array([luminance(colours.text_colour(share)) for share in shares]) + 0.05
    assert (np.diff(behind) < 0).all()
    assert np.maximum(behind / text, text / behind).min() > 3.5


def test_part_of_a_history_keeps_its_epochs():
    rows = [{"epoch": n, "loss": 1.0, "dev_accuracy": 0.5, "stability": 0.9} for n in (6, 7)]
    for figure in (plots.history_figure(rows), plots.stability_figure(rows)):
        assert list(figure.axes[0].lines[0].get_xdata()) == [6, 7]


def test_what_a_terminal_shows_needs_no_matplotlib():
    code = (
        "import sys; from keras_sscls.plots import heatmap, wording;"
        "assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)
