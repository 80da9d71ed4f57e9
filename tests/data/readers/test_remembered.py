"""Where a run's own column is missing, another is read only if there is no choice."""

import pandas as pd
import pytest

from keras_sscls import SsclsError
from keras_sscls.data import readers
from keras_sscls.inference import preparation
from tests import support
from tests.support import literature
from tests.support.predicting import description_of
from tests.support.saving import pairs

LABELS = {"remembered_label": "team", "known_labels": ["cards", "post"]}


@pytest.mark.parametrize(
    ("remembered", "content", "choice"),
    [
        (["body"], "complaint,message\nMy card is gone,Thanks for writing\n", "'complaint', 'm"),
        (["body"], "complaint,message\nmy saw,a plum\n", "'complaint', 'message'"),
        (["body"], "เรื่อง,message\nบัตรของฉันหายไป,ขอบคุณที่ติดต่อเรา\n", "'เรื่อง', 'message'"),
        (["body"], "title,text\nHi,My card is gone\n", "'title', 'text'"),
        (["subject", "body"], "body,label\nMy card is gone,x\n", "'body'"),
        (["Kopf", "Rest"], "Kopf,message\nHi,My card is gone\n", "'Kopf', 'message'"),
    ],
)
def test_a_choice_of_texts_is_refused(reading, remembered, content, choice):
    missing = next(name for name in remembered if name not in content.split(","))
    with pytest.raises(SsclsError, match=rf"(?s)'{missing}'.*{choice}.*--text-column"):
        reading(content, remembered_text=remembered)
    named = content.split(",")[0]
    assert reading(content, remembered_text=remembered, text_column=named).documents


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,by,day,message,via\n7,Ann Lee,2026-03-01 09:30,My card is gone,email\n"),
        ("a.csv", "message,intent,predicted_label\nMy card is gone,card not found,card not here\n"),
        ("a.txt", "__label__x My card is gone\n"),
        ("a.jsonl", '{"id": "1", "sentences": ["My card is gone"], "meta": {"title": "a b c"}}'),
    ],
)
def test_one_column_of_text_is_read(reading, name, content):
    corpus = reading(content, name, remembered_text=["title", "text"])
    assert corpus.records[0].sentences == ["My card is gone"]


def test_converted_articles_are_read(reading, tmp_path):
    export = literature.write(tmp_path / "a.ris", "ris", literature.papers(2))
    converted = support.run("data", "convert", export).stdout
    assert len(reading(converted, "a.jsonl", remembered_text=["body"], **LABELS).labelled()) == 2


@pytest.mark.parametrize(
    ("content", "label"),
    [
        ("text,category,queue\na,cards,post\nb,post,post\n", None),
        ("text,label,topic\na,cards,x\nb,post,y\n", None),
        ("text,category,queue\na,low,x\nb,high,y\n", None),
        ("text,category,priority,predicted_label\na,cards,low,post\nb,post,high,post\n", "cards"),
        ("text,category\na,new\n", "new"),
    ],
)
def test_another_label_column(reading, content, label):
    assert reading(content, read_labels=False, **LABELS).documents
    if label:
        assert pairs(reading(content, **LABELS))[0] == ("a", label)
    else:
        with pytest.raises(SsclsError, match=r"(?s)'team'.*--label-column"):
            reading(content, **LABELS)


@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_the_commands_name_the_flag(fake_run, tmp_path, command):
    """The run was trained on `text` and `label`."""
    rows, header = [("my old saw", "a red plum", "tool")], ("complaint", "message", "label")
    table = support.write_csv(tmp_path / "a.csv", rows, header)
    done = support.invoke(command, fake_run, *["--data"] * (command == "evaluate"), table)
    assert (done.exit_code, done.stdout, "--text-column" in done.stderr) == (1, "", True)


@pytest.mark.parametrize("model", ["darlm", "sdla"])
@pytest.mark.parametrize("kind", [list, pd.DataFrame])
def test_python_objects(model, kind):
    rows = kind([{"complaint": "My card is gone", "message": "Thanks for writing"}])
    [document] = preparation.prepare(rows, description_of(model, text_columns=["complaint"]))
    assert document.sentences == ["My card is gone"]
    with pytest.raises(SsclsError, match="'body'"):
        preparation.prepare(rows, description_of(model, text_columns=["body"]))
    options = preparation.read_options(description_of(model, text_columns=["subject", "text"]))
    assert pairs(readers.read([("a", "x")], options)) == [("a", "x")]
