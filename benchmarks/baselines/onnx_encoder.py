"""ONNX Runtime on the bare encoder, with batches of like lengths.

python onnx_encoder.py export CHECKPOINT FOLDER
python onnx_encoder.py run CHECKPOINT FOLDER/float32.onnx|int8.onnx TEXTS.txt
python onnx_encoder.py sentence CHECKPOINT FOLDER/float32.onnx SPLITS.json

`export` fuses the graph with ONNX Runtime's optimizer for BERT, and is not timed.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
import tokenizers

BATCH_SIZE, MAX_TOKENS = 32, 128
INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


def export(checkpoint: str, folder: str) -> None:
    import torch
    import transformers
    from onnxruntime import quantization
    from onnxruntime.transformers import optimizer

    class Encoder(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.bert = transformers.AutoModel.from_pretrained(
                checkpoint, attn_implementation="eager", add_pooling_layer=False
            )

        def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
            return self.bert(**dict(zip(INPUTS, inputs, strict=True))).last_hidden_state

    encoder, plain = Encoder().eval(), f"{folder}/plain.onnx"
    mask = torch.ones(2, 8, dtype=torch.long).tril(6)
    torch.onnx.export(
        encoder,
        (5 * mask, mask, 0 * mask),
        plain,
        input_names=INPUTS,
        output_names=["vectors"],
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in [*INPUTS, "vectors"]},
        dynamo=False,
    )
    config = encoder.bert.config
    fused = optimizer.optimize_model(plain, "bert", config.num_attention_heads, config.hidden_size)
    fused.save_model_to_file(f"{folder}/float32.onnx")
    quantization.quantize_dynamic(
        f"{folder}/float32.onnx", f"{folder}/int8.onnx", extra_options={"DefaultTensorType": 1}
    )
    print(json.dumps({"fused": fused.get_fused_operator_statistics()}))


def run(checkpoint: str, model: str, texts: str) -> None:
    encode = _encoder(checkpoint, model)
    print(json.dumps({"sentences": encode(Path(texts).read_text(encoding="utf-8").splitlines())}))


def sentence(checkpoint: str, model: str, splits: str) -> None:
    encode, times = _encoder(checkpoint, model), []
    for text, _ in json.loads(Path(splits).read_bytes())["test"]:
        started = time.perf_counter()
        encode([text])
        times.append(time.perf_counter() - started)
    print(json.dumps({"seconds": statistics.median(times)}))


def _encoder(checkpoint: str, model: str) -> Callable[[list[str]], int]:
    tokenizer = tokenizers.Tokenizer.from_file(f"{checkpoint}/tokenizer.json")
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    session = onnxruntime.InferenceSession(model)
    dtypes = {each.name: each.type[7:-1] for each in session.get_inputs()}

    def encode(lines: list[str]) -> int:
        sequences, done = sorted((found.ids for found in tokenizer.encode_batch(lines)), key=len), 0
        for start in range(0, len(sequences), BATCH_SIZE):
            batch = sequences[start : start + BATCH_SIZE]
            ids = np.array([own + [0] * (len(batch[-1]) - len(own)) for own in batch])
            values = dict(zip(INPUTS, (ids, ids > 0, 0 * ids), strict=True))
            done += len(session.run(None, {n: values[n].astype(t) for n, t in dtypes.items()})[0])
        return done

    return encode


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
