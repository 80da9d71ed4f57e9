"""Sentence classification with Keras 3.

```python
import keras_sscls as sscls

classifier = sscls.train(data="tickets.csv", out="runs/tickets")
classifier.predict(["Where is my card?"])[0].label
```
"""

import lazy_loader

from keras_sscls.core import install, startup

startup.set_environment()

# The names of `__init__.pyi` load on first use, because importing TensorFlow takes seconds.
__getattr__, __dir__, __all__ = install.KERAS.guard(
    "sscls",
    lazy_loader.attach_stub(__name__, __file__),
    {"encoders", "layers", "losses", "models", "register_encoder", "register_model"}
    | {"distill", "train"},
)
