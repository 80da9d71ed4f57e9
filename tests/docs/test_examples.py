"""The manual's commands and Python, in the order of its pages, on tiny data and tiny models."""

import gzip
import re
import shlex
import subprocess
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from keras_sscls import Document
from keras_sscls.data import datasets
from keras_sscls.data.datasets.splits import Splits
from keras_sscls.pretrained import ready_made
from keras_sscls.pretrained.checkpoint import ALIASES
from keras_sscls.runs import recipes
from tests import support
from tests.support import literature
from tests.support.checkpoints import write_albert
from tests.support.custom import own_registries
from tests.support.exports import write_random_run
from tests.support.stand_in import StandIn

pytestmark = pytest.mark.slow

SMALL = {"units": 4, "filters": 4, "min_epochs": 1, "max_epochs": 1, "report": False}
SMALL |= {"embedding_size": 4, "pair_buckets": 7, "precision": "float32"}
SMALL |= {"channels": 4, "batch_size": 1000, "batch_tokens": None, "distractors": 0.0}
NOT_OURS = ("make", "pip", "python")  # the installing and the benchmarks
LABELS = {"fruit": "bug", "tool": "praise", "animal": "billing"}


class Reader:
    """Someone who types each example. The stand-in answers for the container that they start."""

    def __init__(self, stack):
        self.stack, self.address = stack, "localhost:8501"

    def follow(self, page):
        for language, code in re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL):
            if language == "sh":
                lines = code.replace("\\\n", "").replace("&&", "").splitlines()
                for line in filter(None, lines):
                    self.type(shlex.split(self.aimed(line), comments=True))
            elif named := re.match(r"# (\w+\.py)\n", code):
                Path(named[1]).write_text(code)
            elif language == "python":
                if "grpc" not in code:  # `test_serving.py` has a server for that one
                    exec(self.aimed(code), {})
            else:
                Path(f"example.{language}").write_text(code)
                command = {"csv": ["data", "inspect"], "yaml": ["reproduce"]}[language]
                self.type(["sscls", *command, f"example.{language}"])

    def aimed(self, text):
        return text.replace("localhost:8501", self.address)

    def type(self, words, stdin=None):
        match words:
            case ["cat", name, "|", *rest]:
                self.type(rest, Path(name).read_text())
            case ["sscls", *rest, ">", name]:
                Path(name).write_text(support.run(*rest).stdout)
            case ["sscls", "reproduce", *rest]:  # hours of training: `test_reproduce.py` does some
                support.run("reproduce", *rest, "--no-train")
            case ["sscls", "evaluate", "runs/second", *rest]:  # both models are barely trained
                assert "95% interval" in support.invoke("evaluate", "runs/second", *rest).stdout
            case ["sscls", "suggest", *rest, "--out", "to-label.xlsx" as sheet]:  # half filled in
                support.run("suggest", *rest, "--out", sheet)
                table = pd.read_excel(sheet, engine="openpyxl")
                table.assign(label=table["suggested_label"][::2]).to_excel(sheet, index=False)
            case ["sscls", *rest]:
                with own_registries():  # as each command is a process
                    done = support.run(*rest, stdin=stdin)
                set_keys = [word.partition("=")[0] for word in rest if "=" in word]
                warnings = [line for line in done.stderr.split("\n") if line.startswith("warning")]
                assert not [key for key in set_keys for line in warnings if key in line]
                assert "--out" not in rest or Path(rest[rest.index("--out") + 1]).exists()
            case ["docker", "compose", "-f", name, "up", "-d"]:
                assert Path(name).is_file()
                self.address = self.stack.enter_context(StandIn(Path(name).parent)).address
            case ["curl", *_]:
                assert b'"label"' in subprocess.run(words, capture_output=True).stdout
            case _:
                assert words[0] in NOT_OURS


@pytest.fixture
def reader(tmp_path, monkeypatch, uncompiled, hub):
    bert, complete = support.write_checkpoint(tmp_path / "bert", layers=1), recipes.with_defaults
    for alias in ALIASES:
        hub.add_alias(alias, bert)
    monkeypatch.setattr(recipes, "with_defaults", lambda settings: complete(settings) | SMALL)
    rows = [(text, LABELS[label]) for text, label in support.topic_rows(40)]
    some = [Document(str(number), [text], [label]) for number, (text, label) in enumerate(rows)]
    splits = Splits(some[10:], some[:5], some[5:10])
    tiny = replace(datasets.CATALOGUE["trec"], files=(), parse=lambda: splits)
    monkeypatch.setitem(datasets.CATALOGUE, "trec", tiny)

    monkeypatch.chdir(tmp_path)
    for name in ("tickets", "old", "june"):
        support.write_csv(f"{name}.csv", rows)
    for name, word in (("new", "again"), ("held-out", "here")):
        support.write_csv(f"{name}.csv", [(f"{text} {word}", label) for text, label in rows])
    pd.read_csv("tickets.csv").to_excel("tickets.xlsx", index=False)
    pd.read_csv("new.csv")[["text"]].to_excel("new.xlsx", index=False)
    pd.read_csv(support.write_sheet("tagged.csv", support.topic_sets(40))).to_excel("tagged.xlsx")
    Path("messages.txt").write_text("Where is my parcel?\nI was charged twice\n")
    for number, (text, label) in enumerate(rows):
        Path("mail", label).mkdir(parents=True, exist_ok=True)
        Path("mail", label, f"{number}.eml").write_text(f"From: a@example.com\n\n{text}\n")
    Path("my-dataset").mkdir()
    for split in ("train", "validation", "test"):
        pd.read_csv("tickets.csv").to_parquet(f"my-dataset/{split}-00000-of-00001.parquet")
    Path("inbox.mbox").write_text("From - \nSubject: Late\n\nThe pear never came\n")
    Path("spam.txt").write_text("You have won a cruise\n")
    for name, kind in (("pubmed.nbib", "medline"), ("embase.ris", "ris"), ("scopus.csv", "csv")):
        literature.write(Path(name), kind, literature.papers(30))
    Path("baseline").mkdir()
    xml = literature.as_xml(literature.papers(2))
    Path("baseline/1.xml.gz").write_bytes(gzip.compress(xml.encode()))
    write_random_run(Path("runs/may"), "pooled", "words")  # it knows none of the labels
    ready = write_random_run(Path("ready"), "sdla", "words", sorted(literature.WORDS), pico=True)
    monkeypatch.setattr(ready_made, "assembled", lambda *_: ready)
    with ExitStack() as stack, own_registries():
        yield Reader(stack)


# A page goes on from the runs of those before it in its group.
GROUPS = [
    "README onnx engines",
    "first-model",
    "commands plots explanations training serving",
    "abstracts literature beam several-labels",
    "data reproduce performance install mail",
    "extending",
    "improve",
    "distill",
]


def page_of(name):
    [page] = support.ROOT.glob("README.md" if name == "README" else f"docs/*/{name}.md")
    return page


@pytest.mark.parametrize("group", GROUPS)
def test_the_examples_run(reader, group, hub):
    if group == "extending":
        hub.add("albert/albert-base-v2", write_albert(Path("albert")))
    for name in group.split():
        reader.follow(page_of(name))


def test_the_python_pages_run(reader):
    before = set(Path().iterdir())
    reader.follow(page_of("python"))
    reader.follow(page_of("keras"))
    written = {path.name for path in set(Path().iterdir()) - before}
    assert written == {"heatmap.png", "map.png", "log.csv", "darlm.keras", "tagger.keras"}


def test_no_page_with_an_example_is_left_out():
    pages = [page_of("README"), *support.ROOT.glob("docs/*/*.md")]
    followed = {page_of(name) for group in [*GROUPS, "python keras"] for name in group.split()}
    assert {page for page in pages if "```" in page.read_text()} == followed
