"""From a folder of emails to a model that reads long messages whole, through the command line."""

import csv
import random
import shutil
from email.message import EmailMessage

import pytest
import yaml

import keras_sscls as sscls
from keras_sscls.core import limits
from tests import support

ROWS = support.topic_rows(150)
SHORT = support.topic_rows(30, seed=1)
CHAT = "I hope that you are well. We have had a lot of rain. My sister is coming to stay. " * 10


def email_of(text, earlier, rng):
    """It quotes a text of another label, and so does its attachment."""
    message, said = EmailMessage(), "On 4 May 2026 at 09:15, Ann <ann@example.com> wrote:"
    message["Subject"], message["From"] = "Re: hello", "bo@example.com"
    page = f'<div>{text}</div><div>{said.replace("<", "&lt;")}</div><blockquote type="cite">'
    if rng.random() < 0.5:
        message.set_content(f"{page}{earlier}</blockquote>", subtype="html", cte="base64")
    else:
        message.set_content(f"{text}\n\n{said}\n> {earlier}\n", cte="quoted-printable")
    message.add_attachment(earlier, filename="notes.txt")
    return message.as_bytes()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home, rng = tmp_path_factory.mktemp("messages"), random.Random(0)
    for number, (text, label) in enumerate(ROWS):
        earlier = " ".join(rng.sample([other for other, own in ROWS if own != label], 3))
        (home / "mail" / label).mkdir(parents=True, exist_ok=True)
        (home / "mail" / label / f"{number}.eml").write_bytes(email_of(text, earlier, rng))
    bert = support.write_checkpoint(home / "bert")
    flags = support.set_flags(support.TUNED | {"distractors": 0.1, "epochs": 20})
    done = support.run(
        "train", "--data", home / "mail", "--encoder", bert, "--out", home / "run", *flags
    )
    assert "cut at" not in done.stderr
    return home


def predicted(run, *texts, flags=()):
    done = support.run(
        "predict", run, *(word for text in texts for word in ("--text", text)), *flags
    )
    return support.json_lines(done.stdout), done.stderr


def test_the_run_records_its_clean_up_and_its_windows(home):
    config = yaml.safe_load((home / "run" / "config.yaml").read_text())
    assert config["clean_up"] == ["html", "quotes"]
    assert (config["max_tokens"], config["token_limit"]) == (64, limits.TEXT_TOKENS)


def test_it_learned_the_new_text_and_not_the_quoted_one(home):
    assert sscls.load(home / "run").evaluate(SHORT)["accuracy"] > 0.9


def test_html_gets_the_answer_of_its_text_and_the_rows_keep_it(home):
    text = SHORT[0][0]
    page = f'<html><body><div dir="ltr"><p>{text}</p></div></body></html>'
    (plain, wrapped), warnings = predicted(home / "run", text, page, flags=["--attention"])
    assert wrapped["probabilities"] == plain["probabilities"]
    assert (wrapped["text"], wrapped["tokens"]) == (page, plain["tokens"])
    assert "HTML" not in warnings
    support.run("predict", home / "run", "--text", page, "--out", home / "out.csv")
    with open(home / "out.csv", encoding="utf-8-sig", newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == [page]
    [explained] = sscls.load(home / "run").explain([page])
    assert (explained.read_text, explained.words()[0]) == (text, text.split())
    support.run("plot", home / "run", "--text", page, "--out", home / "map.html")
    assert "ltr" not in (home / "map.html").read_text().partition("</style>")[2]


def test_a_model_of_short_texts_finds_the_request_in_a_long_one(home):
    classifier = sscls.load(home / "run")
    found = classifier.explain([f"{CHAT} {text}" for text, _ in SHORT])
    assert min(len(each.tokens) for each in found) > 8 * classifier.config.max_tokens
    assert not any(each.truncated for each in found)
    assert sum(each.label == label for each, (_, label) in zip(found, SHORT, strict=True)) >= 24
    assert sum(found[0].attention[0]) == pytest.approx(1, abs=1e-4)


def test_only_past_the_limit_is_a_text_truncated(home):
    at_limit = "saw " * (limits.TEXT_TOKENS - 2)
    lines, warnings = predicted(home / "run", at_limit, at_limit + "saw")
    assert [line["truncated"] for line in lines] == [False, True]
    assert "1 of 2 texts were cut at 8,192 tokens" in warnings


def test_a_run_that_states_no_clean_up_reads_tags_and_warns(home, tmp_path, unconverted):
    config = shutil.copytree(home / "run", tmp_path / "old") / "config.yaml"
    old = yaml.safe_load(config.read_text())
    for key in ("clean_up", "token_limit", "distractors"):
        del old[key]
    config.write_text(yaml.safe_dump(old))
    lines, warnings = predicted(config.parent, "<p>a saw</p>", CHAT, flags=["--attention"])
    assert [(len(line["tokens"]) > 2, line["truncated"]) for line in lines] == [
        (True, False),
        (True, True),
    ]
    assert "1 of 2 texts are HTML" in warnings
    rows = support.write_csv(tmp_path / "rows.csv", [("<p>a saw</p>", "tool")])
    assert "1 of 1 texts are HTML" in support.run("evaluate", config.parent, "--data", rows).stderr
