"""The script that a careful user would write: a full fine-tune with transformers on PyTorch.

python finetune.py CHECKPOINT SPLITS.json OUT --precision bfloat16 --seed 0

Batches are of like lengths and padded to their longest text, and AdamW is fused.
"""

import argparse
import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

EPOCHS, BATCH_SIZE, RATE, MAX_TOKENS = 3, 32, 1e-4, 128
SORTED_TOGETHER = 50 * BATCH_SIZE  # as in transformers' own `group_by_length`

Example = dict[str, Any]


def batches(examples: Sequence[Example], shuffle: bool) -> Iterator[list[Example]]:
    order = random.sample(examples, len(examples)) if shuffle else list(examples)
    groups = []
    for start in range(0, len(order), SORTED_TOGETHER):
        part = sorted(order[start : start + SORTED_TOGETHER], key=lambda e: len(e["input_ids"]))
        groups += [part[i : i + BATCH_SIZE] for i in range(0, len(part), BATCH_SIZE)]
    yield from random.sample(groups, len(groups))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("checkpoint", "splits", "out"):
        parser.add_argument(name)
    parser.add_argument("--precision", choices=["float32", "bfloat16"], required=True)
    parser.add_argument("--seed", type=int, required=True)
    given = parser.parse_args()
    transformers.set_seed(given.seed)
    splits = json.loads(Path(given.splits).read_bytes())
    labels = sorted({label for _, label in splits["train"]})
    tokenizer = transformers.AutoTokenizer.from_pretrained(given.checkpoint)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        given.checkpoint, num_labels=len(labels)
    )
    pad = transformers.DataCollatorWithPadding(tokenizer)
    precision = torch.autocast("cpu", enabled=given.precision == "bfloat16")

    def encode(pairs: Sequence[tuple[str, str]]) -> list[Example]:
        ids = tokenizer([text for text, _ in pairs], truncation=True, max_length=MAX_TOKENS)
        both = zip(ids["input_ids"], pairs, strict=True)
        return [{"input_ids": own, "labels": labels.index(label)} for own, (_, label) in both]

    def accuracy(examples: Sequence[Example]) -> float:
        model.eval()
        with torch.inference_mode(), precision:
            padded = map(pad, batches(examples, shuffle=False))
            right = sum(int((model(**b).logits.argmax(-1) == b["labels"]).sum()) for b in padded)
        return right / len(examples)

    train, dev, test = (encode(splits[name]) for name in ("train", "dev", "test"))
    steps = EPOCHS * -(-len(train) // BATCH_SIZE)
    optimizer = torch.optim.AdamW(model.parameters(), RATE, weight_decay=0.01, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
    for _ in range(EPOCHS):
        model.train()
        for batch in batches(train, shuffle=True):
            with precision:
                loss = model(**pad(batch)).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    model.save_pretrained(given.out)
    print(json.dumps({"dev": accuracy(dev), "test": accuracy(test)}))


if __name__ == "__main__":
    main()
