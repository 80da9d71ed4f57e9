"""An export as TF Serving sees it: a graph in a session, with none of our code.

It imports only tensorflow and tensorflow-text. As a script it takes an export's folder, reads
a JSON list of [signature, texts] from standard input, and prints the rows of each answer.
It exits with the reason if the server could not load or run the export.
"""

import contextlib
import json
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import tensorflow as tf
import tensorflow_text  # noqa: F401  (registers its ops)

# The server links TensorFlow's own ops, and those of tensorflow-text's `ops_lib`, of which we
# use these. It has no Python and no cuDNN, and XLA is off.
_TEXT_OPS = ("FastBertNormalize", "FastWordpieceTokenizeWithOffsets", "NormalizeUTF8")
_UNLINKED = re.compile(r"PyFunc|Cudnn|Xla")


class Session:
    """A loaded export."""

    def __init__(self, folder: str) -> None:
        loader = tf.compat.v1.saved_model.loader
        self._session = tf.compat.v1.Session(graph=tf.Graph())
        # The Python loader reads a path as a pattern, and so misses one with brackets.
        with self._session.graph.as_default(), contextlib.chdir(folder):
            self.meta_graph = loader.load(self._session, ["serve"], ".")

    def run(self, name: str, texts: Sequence[str | bytes]) -> dict[str, Any]:
        """A signature's outputs, as arrays."""
        signature = self.meta_graph.signature_def[name]
        outputs = {key: tensor.name for key, tensor in signature.outputs.items()}
        return self._session.run(outputs, {signature.inputs["text"].name: texts})

    def rows(self, name: str, texts: Sequence[str | bytes]) -> list[dict[str, Any]]:
        """The outputs for each text, as REST and a batching server need them."""
        columns = {}
        for key, values in self.run(name, texts).items():
            if getattr(values, "shape", ())[:1] != (len(texts),):
                raise RuntimeError(f"output {key} of {name} does not have a row for each text")
            try:
                columns[key] = json.loads(
                    json.dumps(values.tolist(), allow_nan=False, default=bytes.decode)
                )
            except ValueError as error:
                raise RuntimeError(f"output {key} of {name} holds NaN or invalid text") from error
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def unlinked_ops(graph: Any) -> Iterator[str]:
    """What the server lacks, among the nodes of a GraphDef and of its functions."""
    functions = graph.library.function
    known = {function.signature.name for function in functions}.union(_TEXT_OPS)
    nodes = [*graph.node, *(node for function in functions for node in function.node_def)]
    for node in nodes:
        if node.op not in known and (_UNLINKED.search(node.op) or not hasattr(tf.raw_ops, node.op)):
            yield node.op
    for part in (*nodes, *functions):
        if "_XlaMustCompile" in part.attr and part.attr["_XlaMustCompile"].b:
            yield "_XlaMustCompile"


def answer(folder: str, requests: Sequence[tuple[str, list[str]]]) -> list[list[dict[str, Any]]]:
    """Requests carry bytes as Latin-1 strings, since some are not valid UTF-8."""
    session = Session(folder)
    if unlinked := sorted(set(unlinked_ops(session.meta_graph.graph_def))):
        raise RuntimeError(f"it needs {', '.join(unlinked)}, which TF Serving does not have")
    return [session.rows(name, [t.encode("latin-1") for t in texts]) for name, texts in requests]


if __name__ == "__main__":
    try:
        json.dump(answer(sys.argv[1], json.load(sys.stdin)), sys.stdout)
    except Exception as error:  # whatever stops this would stop the server
        sys.exit(" ".join(str(error).split()) or type(error).__name__)
