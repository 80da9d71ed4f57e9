"""Real checkpoints' token ids and vectors, beside transformers' own. It needs the `oracles` extra.

python benchmarks/checkpoint_agreement.py ENCODER... --data DATA...

Ids are compared on every text, and vectors on a sample of them.
"""

import argparse
import json

import numpy as np
import torch
import transformers

import keras_sscls as sscls
from keras_sscls.core.documents import sentences_of
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.tokenizers.tokenizer import Tokenizer

MAX_TOKENS, SAMPLE = 256, 24


def compare(name: str, texts: list[str]) -> dict[str, object]:
    checkpoint = Checkpoint(name)
    tokenizer = Tokenizer(checkpoint.vocabulary, MAX_TOKENS)
    texts = [text[: tokenizer.max_characters] for text in texts]
    ours = tokenizer.encode(texts).ids
    reference = transformers.AutoTokenizer.from_pretrained(checkpoint.folder)
    theirs = reference(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]

    encoder = sscls.encoders.TransformerEncoder.from_checkpoint(checkpoint)
    model, largest = transformers.AutoModel.from_pretrained(checkpoint.folder), 0.0
    for ids in [*ours[:: len(ours) // SAMPLE + 1], max(ours, key=len)]:
        states = model(torch.tensor(ids[None]).long(), output_hidden_states=True).hidden_states
        vectors = np.array(encoder(ids[None], np.ones_like(ids[None])))
        largest = max(largest, np.abs(vectors - states[len(encoder.blocks)].detach().numpy()).max())
    return {
        "encoder": checkpoint.address or name,
        "texts": len(texts),
        "with_other_ids": sum(a.tolist() != b for a, b in zip(ours, theirs, strict=True)),
        "largest_difference": float(largest),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoders", nargs="+")
    parser.add_argument("--data", nargs="+", required=True)
    given = parser.parse_args()
    texts = [text for name in given.data for text in sentences_of(sscls.read(name))]
    for name in given.encoders:
        print(json.dumps(compare(name, texts)), flush=True)


if __name__ == "__main__":
    main()
