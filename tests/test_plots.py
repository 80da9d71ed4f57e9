import io
from dataclasses import replace

import matplotlib
from matplotlib.text import Text

from keras_sscls import Explanation
from keras_sscls.plots import attention_figure, save_figure


def explanation(text, tokens, attention, subnet=2, answers=(("no", 0.6), ("yes", 0.9))):
    offsets, end = [], 0
    for token in tokens:
        start = text.lower().index(token.removeprefix("##"), end)
        end = start + len(token.removeprefix("##"))
        offsets.append((start, end))
    fields = ("1", 0, text, "yes", 0.9, {}, "ok", False)
    return Explanation(*fields, tokens, offsets, attention, subnet, list(answers))


def test_pieces_merge_into_the_words_as_typed():
    tokens = ["un", "##able", "co", "-", "op", "-", "isn", "'", "t", "?"]
    words, [weights] = explanation("Unable co-op - isn't?", tokens, [[1] * 10]).words()
    assert (words, weights) == (["Unable", "co-op", "-", "isn't", "?"], [2, 3, 1, 3, 1])


def test_the_tokens_of_one_character_are_one_word():
    dots = replace(
        explanation("…", [], [[1, 1, 1]]), tokens=["."] * 3, offsets=[(0, 0), (0, 0), (0, 1)]
    )
    assert dots.words() == (["…"], [[3]])


def test_an_unspaced_run_stays_in_pieces():
    words, _ = explanation("abcde" * 6, ["abcde"] + ["##abcde"] * 5, [[1] * 6]).words()
    assert words == ["abcde"] * 6


def test_each_subnet_shades_each_word_and_the_chosen_one_is_marked():
    attention = [[0.9, 0.1], [0.25, 0.75]]
    axes = attention_figure(explanation("good day", ["good", "day"], attention)).axes[0]
    assert [text.get_text() for text in axes.texts] == [
        *["yes (90%)", "subnet 1: no (60%)", "good", "day"],
        *["subnet 2: yes (90%) ◀ chosen", "good", "day"],
    ]
    *cells, outline = axes.patches
    blues = matplotlib.colormaps["Blues"]
    assert [cell.get_facecolor() for cell in cells] == [blues(w) for row in attention for w in row]
    assert outline.get_y() == cells[2].get_y()


def test_long_text_wraps_inside_the_picture_and_markup_stays_text():
    tokens = ["$\\bad{$", "<b>"] * 60
    figure = attention_figure(explanation(" ".join(tokens), tokens, [[0.01] * 120] * 3, 1, ()))
    figure.savefig(io.BytesIO())
    assert figure.get_figwidth() < 10
    texts = figure.axes[0].findobj(lambda found: isinstance(found, Text) and found.get_text())
    assert {"hop 3", "$\\bad{$"} < {text.get_text() for text in texts}
    for text in figure.axes[0].texts:
        assert all(figure.bbox.contains(*corner) for corner in text.get_window_extent().corners())


def test_missing_glyphs_are_told_once(tmp_path, capsys):
    save_figure(
        attention_figure(explanation("私 は", ["私", "は"], [[1, 0]] * 2)), tmp_path / "a.png"
    )
    assert capsys.readouterr().err.count("font lacks") == 1
