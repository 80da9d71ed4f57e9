"""Sentence classification with Keras 3.

```python
import keras_sscls as sscls

classifier = sscls.train(data="tickets.csv", out="runs/tickets")
classifier.predict(["Where is my card?"])[0].label
```
"""

import importlib
from typing import TYPE_CHECKING, Any

from keras_sscls.errors import SsclsError
from keras_sscls.system import startup
from keras_sscls.version import __version__

if TYPE_CHECKING:
    from keras_sscls import encoders, layers, losses, models, plots
    from keras_sscls.api import load, read, train
    from keras_sscls.classifier import Classifier
    from keras_sscls.client import Client
    from keras_sscls.documents import Article, Document, Heading
    from keras_sscls.explanations import ContextExplanation, Explanation
    from keras_sscls.predictions import Prediction

startup.set_environment()

__all__ = [
    "Article",
    "Classifier",
    "Client",
    "ContextExplanation",
    "Document",
    "Explanation",
    "Heading",
    "Prediction",
    "SsclsError",
    "__version__",
    "encoders",
    "layers",
    "load",
    "losses",
    "models",
    "plots",
    "read",
    "train",
]

# Names load on first use, because importing TensorFlow takes seconds.
_HOMES = {
    "Article": "documents",
    "Classifier": "classifier",
    "Client": "client",
    "ContextExplanation": "explanations",
    "Document": "documents",
    "Explanation": "explanations",
    "Heading": "documents",
    "Prediction": "predictions",
    "load": "api",
    "read": "api",
    "train": "api",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name in __all__:
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
