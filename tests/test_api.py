import pytest

import keras_sscls as sscls


def test_read_takes_a_datasets_name():
    assert len(sscls.read("example-tickets")) == 600


def test_read_takes_the_flags_of_the_commands_and_no_others(tmp_path):
    (tmp_path / "a.csv").write_text("billing,I was charged twice\nbug,It will not start\n")
    first, _ = sscls.read(tmp_path / "a.csv", text_column=2, label_column=1)
    assert (first.sentences, first.labels) == (["I was charged twice"], ["billing"])
    with pytest.raises(sscls.SsclsError, match=r"'text_colum'.*'text_column'"):
        sscls.read(tmp_path / "a.csv", text_colum=2)
    with pytest.raises(sscls.SsclsError, match="'partly_labelled'"):
        sscls.read(tmp_path / "a.csv", partly_labelled=True)
