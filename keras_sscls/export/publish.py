"""Writing an export, verifying it, and publishing it as the next version."""

from pathlib import Path

import tensorflow as tf

from keras_sscls.core import console
from keras_sscls.core.errors import SsclsError
from keras_sscls.export import processes
from keras_sscls.inference.engines.engine import LocalEngine
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.models import factory, hardware
from keras_sscls.registry.formats import FormatKind
from keras_sscls.runs import versions
from keras_sscls.runs.description import Description


def publish(source: LocalEngine, out: Path, kind: FormatKind, quiet: bool) -> Path:
    """Export a float32 copy of its model, and return that version's folder."""
    run = source.run
    try:
        with console.quietly(quiet), hardware.as_served(), versions.draft_in(out) as draft:
            engine = KerasEngine(run, model=factory.copy_model(run, source.in_keras().model))
            console.note("writing the graph")
            kind.load()().write(engine, draft)
            version = versions.publish(draft)
    except SsclsError as error:
        raise SsclsError(f"{str(error).rstrip('.')}.\nNothing was published.") from error
    except (OSError, tf.errors.OpError) as error:
        cause = getattr(error, "strerror", None) or processes.gist(str(error))
        raise SsclsError(
            f"cannot write into {out} ({cause}).\n"
            "Nothing was published. Check the path, its permissions and the free space."
        ) from error
    if not quiet:
        print(summary(version, kind, run.description))
    return version


def summary(version: Path, kind: FormatKind, description: Description) -> str:
    """What was published, how it differs from the version before, and how to use it."""
    form = kind.load()()
    megabytes = sum(path.stat().st_size for path in version.rglob("*") if path.is_file()) / 1e6
    lines = [f"verified and published {version} ({megabytes:.1f} MB)"]
    others = versions.versions_in(version.parent)
    if earlier := [number for number in others if number < int(version.name)]:
        changes = _changes(others[max(earlier)] / form.description, description)
        lines += [f"since version {max(earlier)}: {change}" for change in changes]
    return "\n".join([*lines, form.instructions(version.parent, description)])


def _changes(described: Path, now: Description) -> list[str]:
    try:
        before = Description.model_validate_json(described.read_bytes())
    except (OSError, ValueError):  # something else wrote it
        return ["cannot compare the labels, as that version has no description of itself"]
    added = [label for label in now.labels if label not in before.labels]
    removed = [label for label in before.labels if label not in now.labels]
    changes = [
        f"labels {verb}: {', '.join(map(repr, labels))}"
        for verb, labels in (("added", added), ("removed", removed))
        if labels
    ] or ["the same labels"]
    if before.multi_label != now.multi_label:
        changes.append(f"the output `labels` was {'added' if now.multi_label else 'removed'}")
    if (before.in_context, before.attends) != (now.in_context, now.attends):
        changes.append(f"the signatures changed, from those of {before.model} to {now.model}")
    return changes
