"""`--attribution` and `--top-k` through the command line, and `embed`."""

import csv

import numpy as np
import pandas as pd
import pytest

import keras_sscls as sscls
from tests import support
from tests.support import invoke, json_lines, read_page, run
from tests.support.explained import AWKWARD
from tests.support.exports import in_keras, write_random_run

TEXT = "my old pear, here"


@pytest.mark.parametrize("model", ["darlm", "arlm", "pooled"])
def test_each_model_s_attribution_finds_the_keyword(write_fake_run, model):
    folder = write_fake_run(model)
    [line] = json_lines(run("predict", folder, "--text", TEXT, "--attribution").stdout)
    assert (line["words"], line["attribution_label"]) == (
        ["my", "old", "pear", ",", "here"],
        "fruit",
    )
    assert line["attribution"] == pytest.approx([0, 0, 4, 0, 0], abs=1e-4)
    assert "attention" not in line
    flags = "--text", TEXT, "--attribution", "--label", "Tool"
    [other] = json_lines(run("predict", folder, *flags).stdout)
    assert (other["label"], other["attribution_label"]) == ("fruit", "tool")
    assert other["attribution"][2] < -1


def test_attention_and_attribution_go_together(fake_run):
    def line(*flags):
        return json_lines(run("predict", fake_run, "--text", TEXT, *flags).stdout)[0]

    assert line("--attention", "--attribution") == line("--attention") | line("--attribution")


def test_sdla_gives_each_other_sentence_s_effect(fake_documents_run):
    text = "My old one. Here is a pear. There is a saw."
    lines = json_lines(run("predict", fake_documents_run, "--text", text, "--attribution").stdout)
    first = lines[0]
    assert (first["label"], first["words"]) == ("fruit", ["My", "old", "one", "."])
    assert first["attribution"] == pytest.approx([0] * 4, abs=1e-4)
    assert first["sentence_attribution"][1] > 4
    assert np.argmax(lines[1]["attribution"]) == 3


def test_top_k_gives_the_likeliest_in_order_and_a_table_gets_columns(fake_run, tmp_path):
    data = support.write_csv(tmp_path / "a.csv", [("a saw, a pear",), ("a saw",), ("?",)], ["text"])
    every, two, many = (
        json_lines(run("predict", fake_run, data, *flags).stdout)
        for flags in ([], ["--top-k", 2], ["--top-k", 9])
    )
    assert list(two[0]["probabilities"]) == ["fruit", "tool"]
    assert list(many[1]["probabilities"]) == ["tool", "animal", "fruit"]
    assert many == every
    run("predict", fake_run, data, "--top-k", 9, "--attribution", "--out", tmp_path / "b.csv")
    with open(tmp_path / "b.csv", newline="") as file:
        _, row, unknown = csv.DictReader(file)
    assert [row[f"predicted_top_{rank}"] for rank in (1, 2, 3)] == ["tool", "animal", "fruit"]
    assert float(row["probability_top_2"]) == every[1]["probabilities"]["animal"]
    assert (row["predicted_attribution"], "predicted_top_4" in row) == ("saw +4.00", False)
    assert unknown["predicted_top_1"] == unknown["predicted_attribution"] == ""


@pytest.mark.parametrize(
    ("flags", "status", "named"),
    [
        (["--label", "fruit"], 2, "--attribution"),
        (["--attribution", "--label", "fruits"], 1, "'fruit'"),
        (["--top-k", "0"], 2, "--top-k"),
        (["--top-k", "2", "--by-document"], 2, "--top-k"),
        (["--attribution", "--by-document"], 2, "--attribution"),
    ],
)
def test_wrong_flags_are_named(fake_run, flags, status, named):
    done = invoke("predict", fake_run, "--text", TEXT, *flags)
    assert (done.exit_code, named in done.stderr, done.stdout) == (status, True, "")


@pytest.mark.parametrize("model", ["pooled", "sdla"])
def test_plot_draws_an_attribution_and_text_stays_text(write_fake_run, model, tmp_path):
    folder, (fruit, tool, _) = write_fake_run(model, list(AWKWARD)), AWKWARD
    flags = "--kind", "attribution", "--text", "My <script pear. A saw.", "--label", tool
    for name in ("a.html", "a.png"):
        run("plot", folder, *flags, "--out", tmp_path / name)
    page = read_page(tmp_path / "a.html")
    assert (page.find(".//h1").text, page.findall(".//script")) == ("Attribution", [])
    assert [word.text for word in page.find_class("against")] == ["pear"]
    assert all(part in page.text_content() for part in (AWKWARD[fruit], f"for {AWKWARD[tool]}"))
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_attributions_draw_themselves_and_no_other_figure_takes_them(write_fake_run):
    texts = sscls.load(write_fake_run()).explain([TEXT, "?"], attribution=True)
    documents = sscls.load(write_fake_run("sdla")).explain([["?", TEXT]], attribution=True)
    for shown in (texts, texts[0], documents, documents[0], documents[0][1]):
        assert ">pear</b>" in shown._repr_html_()
        assert sscls.plots.attribution_figure(shown).axes
    with pytest.raises(sscls.SsclsError, match="attribution_figure"):
        sscls.plots.attention_figure(texts)
    with pytest.raises(sscls.SsclsError, match="attribution=True"):
        sscls.plots.attribution_figure(sscls.load(write_fake_run()).explain([TEXT]))


@pytest.mark.parametrize("model", ["darlm", "sdla"])
def test_embed_gives_the_encoder_s_mean_vector_at_length_one(tmp_path, model):
    classifier = in_keras(write_random_run(tmp_path, model, "words"))
    texts = ["my old pear", "", "A saw. A goat."]
    found = classifier.embed(texts)
    assert (found.shape, found.dtype, found[1].any()) == ((3, 12), np.float32, False)
    for row in (0, 2):
        [ids] = classifier.tokenizer.encode([texts[row]]).ids
        mean = np.array(classifier.model.encoder(ids[None], np.ones_like(ids)[None]))[0].mean(0)
        assert found[row] == pytest.approx(mean / np.linalg.norm(mean), abs=1e-5)
    assert classifier.embed(pd.DataFrame({"text": texts[::2]})) == pytest.approx(
        found[::2], abs=1e-5
    )
    assert (classifier.embed([]).shape, classifier.embed("a pear").shape) == ((0, 12), (1, 12))
