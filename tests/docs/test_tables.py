import json
import shutil

from docs.results import refresh


def test_the_manuals_tables_are_the_output_of_reproduce(tmp_path):
    docs = shutil.copytree(refresh.DOCS, tmp_path / "docs", ignore=shutil.ignore_patterns("runs"))
    pages = {page: page.read_text() for page in docs.glob("*.md")}
    stale = [page.name for page, text in pages.items() if refresh.refreshed(page) != text]
    assert stale == [], "run `make results`"

    shown = {
        run["record"]
        for path in (docs / "results").glob("*.json")
        for row in json.loads(path.read_text())["rows"]
        for run in row["runs"]
    }
    assert shown == {path.name for path in (docs / "results/records").iterdir()}
