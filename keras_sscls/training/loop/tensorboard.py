"""Logs for TensorBoard, under the names that Keras's own callback gives them."""

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import tensorflow as tf

Row = Mapping[str, float]

_DEV = "dev_"


@contextmanager
def logging_to(folder: Path | None, rows: Sequence[Row]) -> Iterator[Callable[[Row], None]]:
    """Yield what logs a row of the history. With no `folder` it does nothing.

    The logs begin anew with the `rows` so far, so a resumed training has each epoch once.
    """
    if folder is None:
        yield lambda _: None
        return
    shutil.rmtree(folder, ignore_errors=True)
    train, dev = (
        tf.summary.create_file_writer(str(folder.absolute() / name))
        for name in ("train", "validation")
    )

    def log(row: Row) -> None:
        scores = {key.removeprefix(_DEV): v for key, v in row.items() if key.startswith(_DEV)}
        others = {key: v for key, v in row.items() if not key.startswith((_DEV, "epoch"))}
        _write(train, others, int(row["epoch"]))
        _write(dev, scores, int(row["epoch"]))

    with closing(train), closing(dev):
        for row in rows:
            log(row)
        yield log


def _write(writer: tf.summary.SummaryWriter, scalars: Row, epoch: int) -> None:
    """As bare records, since `tf.summary.scalar` would need TensorBoard installed."""
    values = [{"tag": f"epoch_{name}", "simple_value": value} for name, value in scalars.items()]
    summary = tf.compat.v1.Summary(value=values).SerializeToString()
    with writer.as_default():
        tf.summary.experimental.write_raw_pb(summary, step=epoch)
    writer.flush()
