"""Each architecture's ids and token vectors beside transformers' own."""

import os
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

from keras_sscls import SsclsError
from keras_sscls.encoders import TransformerEncoder
from keras_sscls.inference.batches import FixedShapes
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.tokenizers.tokenizer import Tokenizer
from tests import support
from tests.support.checkpoints import CORPUS, MODEL_TYPES, edit, write_checkpoint
from tests.support.unicode import AWKWARD, random_texts

pytestmark = pytest.mark.slow

TEXTS = [*AWKWARD, *CORPUS[-8:], "the old saw " * 60]  # longer than MPNet's longest distance


@pytest.fixture(scope="module")
def transformers():
    with pytest.MonkeyPatch.context() as patch:  # it reads SentencePiece's files with newer code
        patch.setenv("TEMPORARILY_DISABLE_PROTOBUF_VERSION_CHECK", "true")
        yield support.import_transformers()


def assert_same_as(transformers, folder, theirs=None, atol=1e-5, most=160):
    """Padded and packed. `theirs` is the folder that transformers reads, if another."""
    import torch

    tokenizer = transformers.AutoTokenizer.from_pretrained(theirs or folder)
    model = transformers.AutoModel.from_pretrained(theirs or folder).float()
    texts = [*TEXTS, *random_texts(1000)]
    ids = Tokenizer(Checkpoint(str(folder)).vocabulary, most).encode(texts).ids
    expected = tokenizer(texts, truncation=True, max_length=most)["input_ids"]
    assert [own.tolist() for own in ids] == expected

    batch = FixedShapes([len(own) for own in ids[: len(TEXTS)]], 32, packed=True).plan()[0]
    inputs, encoder = batch.inputs(ids), TransformerEncoder.from_checkpoint(folder)
    assert len(inputs["packing"]) < len(batch.members)
    alone = (model(torch.tensor([expected[member]])) for member in batch.members)
    vectors = np.concatenate([each.last_hidden_state[0].detach().numpy() for each in alone])
    for names in (inputs, ("token_ids", "padding_mask")):
        ours = np.array(encoder(**{name: inputs[name] for name in names}))
        assert_allclose(ours[inputs["padding_mask"] > 0], vectors, atol=atol)


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_the_older_files_and_those_that_it_saves_today(transformers, tmp_path, model_type):
    old, new = write_checkpoint(tmp_path / "old", model_type, positions=160), tmp_path / "new"
    assert_same_as(transformers, old)
    transformers.AutoTokenizer.from_pretrained(old).save_pretrained(new)
    model = transformers.AutoModelForMaskedLM.from_pretrained(old)
    model.bfloat16().save_pretrained(new, max_shard_size="8KB")
    assert len(list(new.glob("model-*.safetensors"))) > 1
    assert_same_as(transformers, new)
    alone = shutil.copytree(new, tmp_path / "alone")
    (alone / "tokenizer_config.json").unlink()
    assert_same_as(transformers, alone, new)


@pytest.mark.parametrize(
    "settings",
    [{"strip_accents": False}, {"tokenize_chinese_chars": False}, {"do_lower_case": False}],
)
def test_the_tokenizers_settings_count(transformers, tmp_path, settings):
    folder = write_checkpoint(tmp_path, positions=160)
    before = Tokenizer(Checkpoint(str(folder)).vocabulary, 160).encode(TEXTS).ids
    transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(folder)
    edit(folder / "tokenizer_config.json", **settings)
    assert_same_as(transformers, folder)
    after = Tokenizer(Checkpoint(str(folder)).vocabulary, 160).encode(TEXTS).ids
    assert not all(map(np.array_equal, before, after))


def test_tokens_that_were_added_to_it(transformers, tmp_path):
    folder = write_checkpoint(tmp_path, positions=160)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(["Straße", "hahaha"])
    tokenizer.save_pretrained(folder)
    with pytest.raises(SsclsError, match="embeddings for only"):
        Checkpoint(str(folder)).with_weights()
    model = transformers.AutoModel.from_pretrained(folder)
    model.resize_token_embeddings(len(tokenizer))
    model.save_pretrained(folder)
    assert_same_as(transformers, folder)


def test_a_pickle_with_the_oldest_names(transformers, tmp_path):
    import torch

    folder, theirs = (write_checkpoint(tmp_path / name, positions=160) for name in "ab")
    state = transformers.AutoModel.from_pretrained(folder).state_dict()
    renamed = {
        "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): each
        for name, each in state.items()
    }
    torch.save(renamed, folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    (folder / "model.safetensors").unlink()
    config = folder / "config.json"
    config.write_text(config.read_text().replace('"model_type": "bert", ', ""))
    assert_same_as(transformers, folder, theirs)


def test_a_pickle_that_would_run_code_is_refused(transformers, tmp_path):
    import torch

    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (write_checkpoint(tmp_path) / "model.safetensors").unlink()
    torch.save({"weight": Payload()}, tmp_path / "pytorch_model.bin")
    with pytest.raises(SsclsError, match=r"pytorch_model\.bin cannot be read"):
        TransformerEncoder.from_checkpoint(tmp_path)
    assert not (tmp_path / "ran").exists()
