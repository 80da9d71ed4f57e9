"""HTML that loads nothing from elsewhere, and runs no script.

Every value in a template is escaped and has its control characters spelled out.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from keras_sscls.system.printable import printable
from keras_sscls.views import colours, document, wording


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def page(title: str, part: str, items: Sequence[Any], note: str = "") -> str:
    """A whole page, with the macro `part` of `parts.html` for each item."""
    return render("plot.html", title=title, part=part, items=items, note=note)


def fragment(part: str, items: Sequence[Any], note: str = "") -> str:
    """The same, for a notebook's cell."""
    return render("fragment.html", part=part, items=items, note=note)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"colours": colours, "wording": wording}
    environment.filters |= {
        "clip": printable,
        "rate": "{:.1%}".format,
        "number": "{:,}".format,
        "shown": _shown,
    }
    return environment


def _shown(weights: np.ndarray) -> list[tuple[int, float]]:
    return [(int(i), float(weights[i])) for i in np.flatnonzero(weights >= document.FAINT)]
