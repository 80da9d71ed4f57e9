"""The run that a distillation learns from: what the student takes over, and how it is asked."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress
from typing import Any, ClassVar, Self

import numpy as np

from keras_sscls.core import console, machine
from keras_sscls.core.documents import Document, labels_of, sentences_of
from keras_sscls.core.errors import SsclsError, listing
from keras_sscls.core.settings import Config, listed
from keras_sscls.data import datasets, readers
from keras_sscls.data.corpus import Layout
from keras_sscls.data.datasets.splits import Splits, text_key
from keras_sscls.inference import preparation, streaming
from keras_sscls.inference.classifier import load_run
from keras_sscls.inference.engines.engine import LocalEngine
from keras_sscls.runs import recipes
from keras_sscls.runs.config import Parts, other_architecture
from keras_sscls.tasks.task import by_document
from keras_sscls.tokenizers.vocabulary import Vocabulary
from keras_sscls.training.setup.warm_start import WarmStart, find_start

_INHERITED = ("dev_fraction", "stop_on", "clean_up")
_FIXED = ("encoder", "model", "init", "vectors", "folds", "refit_rows")
_LEAST_CHARACTERS, _MOST_COPIES = 2_000_000, 100  # of all the augmented samples of small data
_STAND_IN = 3000  # sentences


@dataclass(frozen=True)
class Distillation(WarmStart):
    """The teacher's `run`, and the `unlabelled` documents that the student is to learn too.

    Unless it `has_labels`, the teacher's labels of some of those stand in for the training data.
    """

    has_labels: bool
    unlabelled: Sequence[Document] = ()
    way_out: ClassVar[str] = "part the documents of a text file with --format paragraphs"

    @classmethod
    def of(cls, asked: Mapping[str, Any], objects: Mapping[str, readers.Data]) -> Self:
        found = find_start(str(asked["teacher"]), ())
        source = cls(found.run, found.fingerprint, "", bool(asked.get("data") or "data" in objects))
        named: Any = listed(asked.get("unlabelled") or [])
        flags, distinct = asked.get("unlabelled_reading") or {}, dict[str, Document]()
        options = preparation.text_options(found.run.description, **flags)
        for each in [objects["unlabelled"]] if "unlabelled" in objects else named:
            corpus = datasets.read(each, options, "train")
            console.warn(*corpus.notes)
            distinct |= {text_key(own): own for own in source._units(corpus.require_text())}
        return replace(source, unlabelled=list(distinct.values()))

    @property
    def layout(self) -> Layout:
        """The columns that a student looks for are its teacher's."""
        own = self.run.description
        return Layout(text=list(own.text_columns), label=own.label_column, document=own.id_column)

    def configure(self, asked: Mapping[str, Any]) -> Config:
        """A student reads and cuts texts as its teacher does."""
        old, (task, _, _, model) = self.run.config, self.run.parts
        own = {key: value for key in _INHERITED if (value := getattr(old, key)) is not None}
        own |= recipes.read_recipe("student")
        if task.multi_label:  # its thresholds are set anew, and they follow the weights
            own |= {"several_labels": old.several_labels, "class_weight": old.class_weight}
        if task.in_context:
            own |= old.model_dump(
                include={*model.settings.model_fields, *task.settings.model_fields}
            )
            own |= {"model": old.model} | recipes.read_recipe("student-sdla")
        own["max_tokens"] = min(own["max_tokens"], old.text_tokens)
        config = recipes.resolve(recipes.overlay(own | {"token_limit": old.text_tokens}, asked))
        changed = [key for key in _FIXED if getattr(config, key) != own.get(key)]
        if task.in_context:
            changed += other_architecture(config, config.model_copy(update=own))
        changed += ["pico"] * (task.in_context and config.pico)
        if not changed and Parts.of(config).task is not task:
            raise SsclsError(f"the data is multi-label, and {self.run.name} is not. Train on it.")
        if changed:
            raise SsclsError(
                f"the student of {self.run.name} cannot have {changed[0]} set. Leave it out."
            )
        return config

    def labels_with(self, documents: Sequence[Document]) -> list[str]:
        if new := sorted(set(labels_of(documents)) - set(self.run.manifest.labels)):
            raise SsclsError(
                f"the data has labels that {self.run.name} lacks: {listing(new)}. "
                f"Train with --init {self.run.name} first, and distil that run."
            )
        return self.run.manifest.labels

    def stand_in_data(self) -> list[Document]:
        if not self.unlabelled:
            return []
        sample = self.unlabelled[:: len(sentences_of(self.unlabelled)) // _STAND_IN + 1]
        task, found = self.run.parts.task, []
        given = task.given(self.engine.predict(sample, False), self.run.manifest.labels)
        for document, own in zip(sample, by_document(given, sample), strict=True):
            if task.multi_label:
                found.append(replace(document, labels=own))
            elif labels := list(chain(*own)):
                found.append(Document(document.id, list(compress(document.sentences, own)), labels))
        if not found:
            raise SsclsError(f"{self.run.name} knows no word of these texts. Give others.")
        return found

    def would_forget(self, train: Sequence[Document]) -> list[str]:
        """As for the teacher, so that the student gets the same replayed data."""
        return super().would_forget(train) if self.has_labels else []

    def warnings(self, splits: Splits, holds_out: bool) -> list[str]:
        teacher, manifest = self.run.name, self.run.manifest
        found = self.overlap_warnings("test", splits.test, splits.train)
        if self.run.description.pico:
            found.append(f"the student learns the labels of {teacher}, and not its PICO elements")
        if not self.has_labels:
            meaning = f"no data has labels, so the dev scores are of agreement with {teacher}"
            return found + [meaning] * bool(splits.dev)
        size, before = len(sentences_of(splits.train)), manifest.sentences
        if before and size != before:
            found.append(f"{teacher} had {before:,} training sentences, and the data has {size:,}")
        if not self.had_as_dev(splits.dev):
            found += self.overlap_warnings("dev", splits.dev)
        return found

    def apart_from(self, splits: Splits) -> Self:
        """With no unlabelled text that these have, since the student is scored on two of them."""
        documents = (
            self._units([*splits.train, *splits.dev, *splits.test]) if self.unlabelled else ()
        )
        seen = set(map(text_key, documents))
        return replace(self, unlabelled=[d for d in self.unlabelled if text_key(d) not in seen])

    def fitted_to(
        self, config: Config, train: Sequence[Document], asked: Mapping[str, Any]
    ) -> Config:
        """Small data gets more augmented samples, since those cost it little time."""
        if "teacher_copies" in asked:
            return config
        enough = min(_LEAST_CHARACTERS // (sum(map(len, sentences_of(train))) + 1), _MOST_COPIES)
        return config.model_copy(update={"teacher_copies": max(config.teacher_copies, enough)})

    def _units(self, documents: Iterable[Document]) -> list[Document]:
        """What the run labels at once, with no label: documents of sentences, or lone ones."""
        description, headings = self.run.description, self.read_options().heading_table
        whole = (d for part in streaming.parts_of(documents, description, headings) for d in part)
        if description.in_context:
            found = [Document(each.id, each.sentences) for each in whole]
        else:
            found = [Document(each.id, [text]) for each in whole for text in each.sentences]
        return [document for document in found if document.has_text]

    @cached_property
    def engine(self) -> LocalEngine:
        """The quickest. int8's rounding is far less than a student's own error."""
        with console.unwarned():
            engine = load_run(self.run, "auto" if machine.has_gpu() else "int8").engine
        engine.settles_ties = False
        return engine

    def ids_of(self, vocabulary: Vocabulary) -> np.ndarray:
        """The run's id for each piece of a student's."""
        own = self.run.vocabulary.pieces
        if len(vocabulary.pieces) == len(own):
            return np.arange(len(own), dtype="int32")
        ids = {piece: index for index, piece in enumerate(own)}
        return np.array([ids.get(piece, 0) for piece in vocabulary.pieces], "int32")

    def inputs(self, texts: Iterable[np.ndarray]) -> list[np.ndarray]:
        """Texts in the run's own ids, as its engine takes them."""
        before, after = (np.array(each, "int32") for each in self.run.vocabulary.special_tokens)
        most = self.engine.tokenizer.max_pieces
        return [np.concatenate([before, own[:most], after]) for own in texts]
