"""Tiny random checkpoints in Hugging Face's layout, with the older tokenizer files."""

import io
import json
import string
from functools import cache

import numpy as np
from safetensors.numpy import save_file

TOPICS = {
    "fruit": ["apple", "pear", "plum", "melon"],
    "tool": ["hammer", "saw", "drill", "wrench"],
    "animal": ["horse", "goat", "otter", "finch"],
}
FILLERS = ["the", "a", "my", "old", "new", "is", "here", "there", "red", "small", "very", "not"]
PIECES = [
    *["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"],
    *FILLERS,
    *(word for words in TOPICS.values() for word in words),
    *(letter for letter in string.ascii_lowercase if letter != "a"),
    *(f"##{letter}" for letter in string.ascii_lowercase),
    *".,?!-'",
]
MODEL_TYPES = ["bert", "distilbert", "electra", "roberta", "xlm-roberta", "mpnet"]
FAIRSEQ = ["<s>", "<pad>", "</s>", "<unk>"]
# What the SentencePiece and byte-level tokenizers are trained on.
CORPUS = [
    *(f"{filler} {word} {filler}" for word in PIECES[17:29] for filler in FILLERS),
    "Wo ist mein Paket? Die Straße ist größer als das Café, schön wär's!!! hahaha 999",
    "Wie wird das Wetter morgen in München? Stelle einen Wecker für 7 Uhr.",
    "Где мой заказ σοφός 我的订单在哪里 أين طلبي मेरा ऑर्डर คำสั่งซื้อ",
    "the quick brown fox jumps over the lazy dog, isn't it... !! ha 99",
]


def write_checkpoint(folder, model_type="bert", width=16, layers=2, positions=128):
    rng = np.random.default_rng(0)
    tensors = {}

    def add(name, *shape, bias=True, mean=0.0):
        tensors[f"{name}.weight"] = rng.normal(mean, 0.2, shape).astype("float32")
        if bias:
            tensors[f"{name}.bias"] = rng.normal(0, 0.1, shape[0]).astype("float32")

    folder.mkdir(parents=True, exist_ok=True)
    write_tokenizer = {"roberta": _byte_level, "xlm-roberta": _sentencepiece}.get(model_type)
    size = write_tokenizer(folder) if write_tokenizer else _wordpiece(folder, model_type)
    positions += 0 if model_type in ("bert", "distilbert", "electra") else 2
    config = {"model_type": model_type, "vocab_size": size, "max_position_embeddings": positions}
    if model_type == "distilbert":
        root, block = "distilbert.", "distilbert.transformer.layer"
        squares = [f"attention.{part}_lin" for part in ("q", "k", "v", "out")]
        up, down, norms = "ffn.lin1", "ffn.lin2", ["sa_layer_norm", "output_layer_norm"]
        config |= {"dim": width, "hidden_dim": 2 * width, "dropout": 0.1}
        config |= {"n_layers": layers, "n_heads": 2}
    else:
        root = "roberta." if "roberta" in model_type else ""
        block, up, down = f"{root}encoder.layer", "intermediate.dense", "output.dense"
        config |= {"hidden_size": width, "intermediate_size": 2 * width}
        config |= {"num_hidden_layers": layers, "num_attention_heads": 2}
        if model_type == "mpnet":
            squares = [f"attention.attn.{part}" for part in "qkvo"]
            norms = ["attention.LayerNorm", "output.LayerNorm"]
            add("encoder.relative_attention_bias", 32, 2, bias=False)
        else:
            squares = [f"attention.self.{part}" for part in ("query", "key", "value")]
            squares.append("attention.output.dense")
            norms = ["attention.output.LayerNorm", "output.LayerNorm"]
            add(f"{root}embeddings.token_type_embeddings", 2, width, bias=False)
        if model_type == "electra":
            config["embedding_size"] = width
        if model_type == "bert":  # the others have none
            add("pooler.dense", width, width)
    add(f"{root}embeddings.word_embeddings", size, width, bias=False)
    add(f"{root}embeddings.position_embeddings", positions, width, bias=False)
    add(f"{root}embeddings.LayerNorm", width, mean=1.0)
    for index in range(layers):
        for name in squares:
            add(f"{block}.{index}.{name}", width, width)
        add(f"{block}.{index}.{up}", 2 * width, width)
        add(f"{block}.{index}.{down}", width, 2 * width)
        for name in norms:
            add(f"{block}.{index}.{name}", width, mean=1.0)

    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def write_albert(folder):
    """One that only KerasHub loads. It takes transformers to write."""
    from keras_sscls.pretrained.checkpoint import Checkpoint
    from tests.support import import_transformers

    transformers, sizes = import_transformers(), {"hidden_size": 8, "intermediate_size": 8}
    vocabulary = Checkpoint(str(write_checkpoint(folder, "xlm-roberta"))).vocabulary
    (folder / "tokenizer.json").write_text(vocabulary.definition, "utf-8")
    sizes |= {"num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 128}
    config = transformers.AlbertConfig(vocab_size=len(vocabulary.pieces), embedding_size=4, **sizes)
    transformers.AlbertForPreTraining(config).save_pretrained(folder)
    return folder


def edit(path, **changes):
    """Change a JSON file's keys, or make one of them."""
    old = json.loads(path.read_text("utf-8")) if path.exists() else {}
    path.write_text(json.dumps(old | changes))


def _wordpiece(folder, model_type):
    pieces = [*FAIRSEQ, *PIECES, "<mask>"] if model_type == "mpnet" else PIECES
    edit(folder / "tokenizer_config.json", do_lower_case=True)
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n")
    return len(pieces)


def _byte_level(folder):
    from tokenizers import ByteLevelBPETokenizer

    tokenizer = ByteLevelBPETokenizer()
    special = [*FAIRSEQ, "<mask>"]
    tokenizer.train_from_iterator(CORPUS, 420, 1, show_progress=False, special_tokens=special)
    tokenizer.save_model(str(folder))
    return tokenizer.get_vocab_size()


def _sentencepiece(folder):
    (folder / "sentencepiece.bpe.model").write_bytes(_unigram_model())
    return 130 + 2


@cache
def _unigram_model():
    import sentencepiece

    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(CORPUS * 2),
        model_writer=model,
        vocab_size=130,
        character_coverage=1.0,
        num_threads=1,
        minloglevel=2,
    )
    return model.getvalue()
