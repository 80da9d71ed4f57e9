"""HTML pages and notebook cells, which load nothing from elsewhere and run no script.

Every value in a template is escaped and has its control characters spelled out.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from keras_sscls.core import files
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.explanations import Attribution, ContextExplanation
from keras_sscls.core.predictions import Prediction
from keras_sscls.core.printable import printable
from keras_sscls.plots import colours, wording
from keras_sscls.plots.document_view import are_lone, views_of
from keras_sscls.plots.heatmap import Heatmap, Row, as_list, heatmaps_of, heatmaps_of_effects

_MAX_TEXTS, _MAX_DOCUMENTS, _MAX_SENTENCES = 50, 10, 200  # in a notebook's cell

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    finalize=lambda value: value if isinstance(value, Markup) else printable(value),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"colours": colours, "wording": wording}
_TEMPLATES.filters |= {"clip": printable, "rate": wording.rate, "number": "{:,}".format}


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(**values)


def page(title: str, part: str, items: Sequence[Any], note: str = "") -> str:
    """A whole page, with the macro `part` of `parts.html` for each item."""
    return render("page.html", title=title, part=part, items=items, note=note)


def save_page(explanations: Any, path: str | Path, labels: Sequence[Any] | None = None) -> None:
    """Write what `explain` gave, for any model, as one HTML file. `labels` are the true ones."""
    path = Path(path)
    files.check_page_name(path)
    files.check_writable(path)
    given = as_list(explanations)
    of_texts = are_lone(given)
    views: Any = _heatmaps(given, labels) if of_texts else views_of(given, labels)
    if not views:
        raise SsclsError("there is no text to plot. Give a sentence.")
    title = "Attribution" if views[0].signed else "Attention"
    files.write_text(path, page(title, "heatmap" if of_texts else "document", views))


def notebook_cell(shown: Any) -> str | None:
    """Of what `explain` gives, or of any part of that."""
    if isinstance(shown, ContextExplanation):
        return _fragment("heatmap", [_sentence_heatmap(shown)] if shown.nearby else [], False)
    if isinstance(shown, Prediction):
        return _fragment("heatmap", _heatmaps([shown]), False)
    if are_lone(shown):
        return _fragment("heatmap", _heatmaps(shown[:_MAX_TEXTS]), len(shown) > _MAX_TEXTS)
    documents = [shown] if isinstance(shown[0], Prediction) else shown
    first = [each[:_MAX_SENTENCES] for each in documents[:_MAX_DOCUMENTS]]
    is_cut = sum(map(len, first)) < sum(map(len, documents))
    return _fragment("document", views_of(first), is_cut)


def _heatmaps(given: Sequence[Any], labels: Sequence[Any] | None = None) -> list[Heatmap]:
    are_signed = all(isinstance(each, Attribution) for each in given)
    return (heatmaps_of_effects if are_signed else heatmaps_of)(given, labels)


def _sentence_heatmap(sentence: ContextExplanation) -> Heatmap:
    """Alone, a sentence knows the others of its document only by their numbers."""
    words = [sentence.read_text if i == sentence.index else f"#{i + 1}" for i in sentence.nearby]
    row = Row(f"sentence {sentence.index + 1}", list(sentence.nearby.values()))
    answer = sentence.label, sentence.confidence, sentence.truncated
    return Heatmap(*answer, words, [" "] * (len(words) + 1), [row], sentence.doubted)


def _fragment(part: str, views: Sequence[Any], is_cut: bool) -> str | None:
    note = "Only the first are shown: sscls.plots.save_page writes them all." if is_cut else ""
    return render("fragment.html", part=part, items=views, note=note) if views else None
