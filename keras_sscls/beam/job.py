"""The pipeline of `sscls beam`: from a pattern of files to a folder of JSON Lines."""

import json
import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystem import BeamIOError
from apache_beam.io.filesystems import FileSystems
from apache_beam.metrics import MetricsFilter
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions

from keras_sscls.beam.transform import NAMESPACE, LabelFiles
from keras_sscls.core import files
from keras_sscls.core.errors import SsclsError, first_line
from keras_sscls.core.printable import printable_json

_LOCAL_RUNNER = "FnApiRunner"  # Beam's own default downloads a program
_OPTIONS_FILE = "PIPELINE_OPTIONS_FILE"  # which a worker reads as it starts
_OUTPUTS = ("predictions", "errors")


def pipeline_options(arguments: Sequence[str]) -> Any:
    options = PipelineOptions(["--default_sdk_harness_log_level=ERROR", *arguments])
    standard = options.view_as(StandardOptions)
    standard.runner = standard.runner or _LOCAL_RUNNER
    FileSystems.set_options(options)
    return options


def is_local(options: Any) -> bool:
    return options.view_as(StandardOptions).runner == _LOCAL_RUNNER


def unknown_options(arguments: Sequence[str], options: Any) -> list[str]:
    """Beam would drop them with a line in its log. Another runner may know more than Beam does."""
    if not is_local(options):
        return []
    known = options.get_all_options(retain_unknown_options=False)
    given = (word[2:].partition("=")[0] for word in arguments if word.startswith("--"))
    return [
        f"--{name}"
        for name in given
        if not any(key.startswith(name.removeprefix("no_")) for key in known)
    ]


def run(
    patterns: Sequence[str], label: LabelFiles, out: str, overwrite: bool, options: Any
) -> Counter[str]:
    """Run to the end, and return the job's counters."""
    names = [name for pattern in patterns for name in _files(pattern)]
    earlier = [
        name for kind in _OUTPUTS for name in _matches(FileSystems.join(out, f"{kind}-*.jsonl"))
    ]
    if earlier and not overwrite:
        raise SsclsError(
            f"{out} holds an earlier job's output. Pass --overwrite, or another --out."
        )
    if set(earlier) & set(names):
        raise SsclsError(f"the input is also the output in {out}. Choose another --out.")
    if os.path.isfile(out):
        raise SsclsError(f"{out} is a file. Give --out a folder's name.")
    if FileSystems.get_scheme(out) is None:
        files.check_writable(Path(out, _OUTPUTS[0]))
    try:
        pipeline = beam.Pipeline(options=options)
    except ValueError as error:
        raise SsclsError(f"Beam refuses its options: {' '.join(str(error).split())}") from error
    found = pipeline | "Files" >> beam.Create(names) | label
    stem = f"-{_unused_number(earlier)}"
    for kind in _OUTPUTS:
        write = beam.io.WriteToText(FileSystems.join(out, kind + stem), ".jsonl")
        _ = found[kind] | f"Encode {kind}" >> beam.Map(_as_json) | f"Write {kind}" >> write
    with _options_for_local_workers(options):
        result = pipeline.run()
        result.wait_until_finish()
    counts: Counter[str] = Counter()
    for each in result.metrics().query(MetricsFilter().with_namespace(NAMESPACE))["counters"]:
        counts[each.key.metric.name] += each.result
    if counts["unread_files"] >= len(set(names)):
        FileSystems.delete(_matches(FileSystems.join(out, f"predictions{stem}-*.jsonl")))
        raise SsclsError(
            f"no file could be read: see {FileSystems.join(out, f'errors{stem}')}-*.jsonl"
        )
    FileSystems.delete(earlier)
    return counts


@contextmanager
def _options_for_local_workers(options: Any) -> Iterator[None]:
    """The local runner gives its processes no options, so they would log every step."""
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump({"options": options.get_all_options(drop_default=True)}, file, default=str)
        file.flush()
        os.environ[_OPTIONS_FILE] = file.name
        try:
            yield
        finally:
            del os.environ[_OPTIONS_FILE]


def _unused_number(earlier: Sequence[str]) -> int:
    """For the new files' names, so that the old ones last until the job has ended well."""
    taken = {FileSystems.split(name)[1].split("-")[1] for name in earlier}
    return next(number for number in range(1, len(taken) + 2) if str(number) not in taken)


def _files(pattern: str) -> list[str]:
    if names := _matches(pattern):
        return names
    raise SsclsError(f"no file matches {pattern}. Give a pattern such as 'baseline/*.xml.gz'.")


def _matches(pattern: str) -> list[str]:
    try:
        return [each.path for each in FileSystems.match([pattern])[0].metadata_list]
    except (BeamIOError, ValueError) as error:
        raise SsclsError(f"cannot list {pattern} ({first_line(error)}).") from error


def _as_json(line: Mapping[str, Any]) -> bytes:
    return printable_json(json.dumps(line, ensure_ascii=False)).encode()
