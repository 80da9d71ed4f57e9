import pytest
from PIL import Image

from tests import support
from tests.support import read_page, run
from tests.support.explained import AWKWARD

KINDS = ["attention", "words", "stability", "history", "confusion", "calibration"]


@pytest.mark.parametrize("kind", KINDS)
def test_plot_writes_every_kind(write_fake_run, topics_csv, tmp_path, kind):
    folder = write_fake_run("darlm", AWKWARD)
    data = [topics_csv, "--limit", 3] if kind in KINDS[:2] else []
    for suffix in ("png", "svg", "pdf", "html"):
        run("plot", folder, *data, "--kind", kind, "--out", tmp_path / f"a.{suffix}")
    with Image.open(tmp_path / "a.png") as picture:
        assert len(picture.getcolors(2**24)) > 100
    assert b"<svg" in (tmp_path / "a.svg").read_bytes()
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    page = read_page(tmp_path / "a.html")
    assert len(page.xpath("//table | //img")) == {"attention": 3, "words": 2, "calibration": 2}.get(
        kind, 1
    )


def test_confusion_is_of_the_given_data_or_else_of_the_runs_test(fake_run, topics_csv, tmp_path):
    for data, total in (([], 60), ([topics_csv], 240)):
        run("plot", fake_run, *data, "--kind", "confusion", "--out", tmp_path / "a.html")
        assert (
            sum(int(cell.text or 0) for cell in read_page(tmp_path / "a.html").iter("td")) == total
        )


def test_plot_adds_the_signal_where_a_documents_labels_are_known(fake_documents_run, tmp_path):
    documents = [(["A pear.", "A saw."], labels) for labels in (["x", "x"], ["x", ""], ["", ""])]
    data = support.write_documents(tmp_path / "in.csv", documents)
    run("plot", fake_documents_run, data, "--out", tmp_path / "a.html")
    figures = read_page(tmp_path / "a.html").find_class("document")
    assert ["supervising" in figure.text_content() for figure in figures] == [True, False, False]
    run("plot", fake_documents_run, data, "--out", tmp_path / "a.pdf")


@pytest.mark.parametrize(
    ("flags", "status", "fact"),
    [
        ("--kind words --text a", 1, "--kind attention"),
        ("--kind stability", 1, "--model darlm"),
        ("--kind history --text a", 2, "--kind history"),
        ("--kind confusion --text a", 2, "--kind confusion"),
        ("--kind calibration --limit 3", 2, "--limit"),
    ],
)
def test_a_kind_that_does_not_fit_is_refused(fake_documents_run, tmp_path, flags, status, fact):
    done = support.invoke("plot", fake_documents_run, *flags.split(), "--out", tmp_path / "a.png")
    assert (done.exit_code, fact in done.stderr) == (status, True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("content", ["", "epoch,loss,dev_accuracy\n1,2", "a,b\n1,2\n"])
def test_a_damaged_history_is_named(fake_run, tmp_path, content):
    (fake_run / "history.csv").write_text(content)
    done = support.invoke("plot", fake_run, "--kind", "history", "--out", tmp_path / "a.png")
    assert (done.exit_code, "history.csv" in done.stderr) == (1, True)


def test_plot_writes_a_picture(fake_run, topics_csv, tmp_path):
    run("plot", fake_run, "--text", "my old hammer", "--out", tmp_path / "one.png")
    run("plot", fake_run, topics_csv, "--limit", 3, "--out", tmp_path / "three.png")
    with Image.open(tmp_path / "one.png") as one, Image.open(tmp_path / "three.png") as three:
        assert one.format == "PNG"
        assert three.height > 2 * one.height
