"""The pages, in headless Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

import keras_sscls as sscls
from keras_sscls.plots import pages
from keras_sscls.plots.confusion import Confusion
from tests import support
from tests.support.explained import AWKWARD, document, explanation, random_scores

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if not path:
        support.missing_data("Chromium: it is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def opened(browser, path, width=1200):
    """The page's own policy is off, so that a fault of escaping would show."""
    page, events = browser.new_page(viewport={"width": width, "height": 800}, bypass_csp=True), []
    page.on("request", lambda request: events.append(request.url))
    for kind in ("dialog", "console", "pageerror"):
        page.on(kind, lambda event: events.append(event))
    page.goto(path.as_uri())
    assert events == [path.as_uri()]
    assert page.locator("script").count() == 0
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 100)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    yield page
    page.close()


@pytest.mark.parametrize("model", ["darlm", "sdla"])
def test_the_reports(browser, write_fake_run, tmp_path, model):
    """Each has mistakes to show, of which one is in a long document."""
    names = dict(zip(support.TOPICS, AWKWARD, strict=True))
    rows = [([f"{text} <b>"], [label]) for text, label in support.topic_rows(60, seed=2)]
    rows = support.topic_documents([60, 5, 7, 6], seed=1) if model == "sdla" else rows
    test = [(sentences, [names[label] for label in labels]) for sentences, labels in rows]
    for _, labels in test[:2]:
        labels[len(labels) // 2] = next(n for n in AWKWARD if n != labels[len(labels) // 2])
    sscls.load(write_fake_run(model, AWKWARD)).evaluate(test, report=tmp_path / "report.html")
    for width in (1200, 400):
        with opened(browser, tmp_path / "report.html", width) as page:
            text = page.inner_text("body")
            assert all(shown in text for shown in AWKWARD.values())
            assert page.locator(".sentence" if model == "sdla" else ".heatmap").count() > 1
            for link in page.locator("nav a").all():
                assert page.locator(link.get_attribute("href")).is_visible()


def test_a_heatmap_wraps_and_shows_its_text_as_typed(browser, tmp_path):
    tokens = ["considerable"] * 120
    texts = [
        explanation(text, [text[:3]], [[1], [1]]) for text in [*AWKWARD, "我的 包裹", "لم يصل"]
    ]
    long = explanation(" ".join(tokens), tokens, [[0.5] + [0.004] * 119] * 2)
    sscls.plots.save_page([*texts, long], tmp_path / "a.html")
    with opened(browser, tmp_path / "a.html", 700) as page:
        rows = page.locator(".chosen td")
        assert rows.all_inner_texts()[:5] == [*AWKWARD.values(), "我的 包裹", "لم يصل"]
        assert rows.nth(4).evaluate("cell => getComputedStyle(cell).direction") == "rtl"
        assert rows.last.bounding_box()["height"] > 200
        shades = rows.last.locator("b").evaluate_all(
            "words => words.slice(0, 2).map(word => getComputedStyle(word).backgroundColor)"
        )
        assert shades == ["rgb(8, 48, 107)", "rgb(245, 250, 254)"]


@pytest.mark.parametrize("size", [6, 400])
def test_a_documents_cells_lie_under_their_numbers(browser, tmp_path, size):
    labels = ["a"] * size
    sscls.plots.save_page([document(labels)], tmp_path / "a.html", [labels])
    with opened(browser, tmp_path / "a.html") as page:
        assert page.locator(".sentence").count() == size
        cell = page.locator("tbody tr").nth(3).locator(".map i").first.bounding_box()
        mark = page.locator("thead small", has_text="4" if size == 6 else "itself").first
        assert cell["x"] == pytest.approx(mark.bounding_box()["x"], abs=1)
        assert min(cell["width"], cell["height"]) > 10


def test_a_hundred_labels_keep_their_names_in_view(browser, tmp_path):
    view = Confusion.of(random_scores([f"intent {n:03}" for n in range(100)], 2000))
    (tmp_path / "a.html").write_text(pages.page("Confusion", "confusion", [view]))
    with opened(browser, tmp_path / "a.html") as page:
        page.locator(".matrix").evaluate("matrix => matrix.scrollTo(1e5, 1e5)")
        frame = page.locator(".matrix").bounding_box()
        column, row = (
            th.bounding_box() for th in page.locator("th", has_text="intent 099").all()[:2]
        )
        assert (column["y"], row["x"]) == pytest.approx((frame["y"], frame["x"]), abs=2)
