import pytest

import keras_sscls as sscls
from keras_sscls.training.setup.preparing import prepare
from tests import support
from tests.support import literature
from tests.support.exports import write_random_run


@pytest.mark.usefixtures("unconverted")
def test_finer_headings_teach_the_elements_and_change_no_label(tmp_path):
    export = literature.write(tmp_path / "a.ris", "ris", literature.finer_papers(60))
    settings = support.QUICK | {"encoder": "words", "pico": True, "shorten": 0.5, "batch_size": 8}
    classifier = sscls.train(export, out=tmp_path / "run", **settings)
    assert classifier.labels == sorted(literature.WORDS)
    [paper] = literature.finer_papers(1, 99)
    [found] = classifier.predict([[*paper.sentences, ""]])
    methods = [each for each in found if each.label == "METHODS"]
    named = [[name for name, value in each.pico.items() if value > 0.5] for each in methods]
    assert named == [["POPULATION"], ["INTERVENTION"], ["OUTCOME"]]
    assert all(max(each.pico.values()) <= each.probabilities["METHODS"] for each in found)


def test_they_cannot_be_learned_from_no_such_heading_or_added_to_a_run(tmp_path):
    data = {"data": [str(literature.write(tmp_path / "a.ris", "ris", literature.papers(30)))]}
    with pytest.raises(sscls.SsclsError, match="PARTICIPANTS"):
        prepare(None, data | {"encoder": "words", "pico": True}, {})
    run = write_random_run(tmp_path / "run", "sdla", "words", sorted(literature.WORDS))
    with pytest.raises(sscls.SsclsError, match="pico is False"):
        prepare(None, data | {"init": str(run), "pico": True}, {})
