"""Writes the inputs that we and the baselines share, and prints what `bench.py` needs of them.

python benchmarks/bench_inputs.py FOLDER
"""

import json
import random
import sys
from pathlib import Path
from typing import Any

from bench_suite import ENCODER, MANY, SENTENCES, sources_of
from flops import block_flops

from keras_sscls.core.documents import labels_of, sentences_of
from keras_sscls.encoders import TransformerEncoder
from keras_sscls.models import hardware
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.registry.tokenizers import build_tokenizer
from keras_sscls.training.setup.job import Job
from keras_sscls.training.setup.preparing import prepare

CORPORA = ("trec", "mr", "subj", "sst5", "nicta", "csabstruct")


def spliced(texts: list[str]) -> list[str]:
    """`MANY` distinct ones of the same lengths, each with the halves of two texts."""
    words, found, rng = [text.split() for text in texts], dict.fromkeys(texts), random.Random(0)
    while len(found) < MANY:
        first, last = rng.sample(words, 2)
        found[" ".join(first[: len(first) // 2] + last[len(last) // 2 :])] = None
    return list(found)


def labelled_splits(job: Job) -> dict[str, list[tuple[str, Any]]]:
    return {
        split: list(zip(sentences_of(documents), labels_of(documents), strict=True))
        for split, documents in vars(job.splits).items()
    }


def main() -> None:
    folder, distinct = Path(sys.argv[1]), set()
    for name in [*["clinc"] * bool(sources_of("clinc")), *CORPORA]:
        job = prepare(None, sources_of(name) | {"encoder": ENCODER}, {})
        splits = labelled_splits(job)
        (folder / f"{name}.json").write_text(json.dumps(splits))
        if name in CORPORA:
            distinct |= {text for pairs in splits.values() for text, _ in pairs}
    texts = random.Random(0).sample(sorted(distinct), SENTENCES)
    (folder / "texts.txt").write_text("\n".join(texts) + "\n", encoding="utf-8")
    (folder / "many.txt").write_text("\n".join(spliced(texts)) + "\n", encoding="utf-8")

    checkpoint = Checkpoint(job.config.encoder)
    tokenized = build_tokenizer(checkpoint.vocabulary, job.config.window_tokens).encode(texts)
    encoder = TransformerEncoder.from_checkpoint(checkpoint).get_config()
    facts = {
        "checkpoint": str(checkpoint.folder),
        "precision": hardware.detect("auto").precision,
        "blocks": encoder["num_layers"],
        "flops": encoder["num_layers"] * block_flops(encoder, map(len, tokenized.ids)),
    }
    print(json.dumps(facts))


if __name__ == "__main__":
    main()
