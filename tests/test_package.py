import inspect
import re
import textwrap

import keras
import numpy as np
import pytest

import keras_sscls as sscls

BASES = {"SentenceModel"}  # the manual's page on extending has the example of a subclass
CLASSES = [
    getattr(part, name)
    for part in (sscls.layers, sscls.models)
    for name in part.__all__
    if name not in BASES
] + [sscls.encoders.WordsEncoder]


@pytest.mark.slow
@pytest.mark.parametrize("cls", CLASSES)
def test_the_docstrings_example_runs(cls, uncompiled):
    [example] = re.findall(r"```python\n(.*?)```", inspect.getdoc(cls), re.DOTALL)
    exec(textwrap.dedent(example), {"keras": keras, "np": np, "sscls": sscls})
