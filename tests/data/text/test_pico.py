import pytest

from keras_sscls.core.documents import Document, Heading
from keras_sscls.data.text import pico
from keras_sscls.data.text.heading_table import built_in


def heading(text):
    return Heading(text, built_in().look_up(text) or None)


@pytest.mark.parametrize(
    ("text", "element"),
    [
        ("PARTICIPANTS", "POPULATION"),
        ("Study population and sample", "POPULATION"),
        ("Intervention(s)", "INTERVENTION"),
        ("Main Outcomes and Measures", "OUTCOME"),
        ("Primary end point", "OUTCOME"),
        ("Patients and methods", None),
        ("Design, setting, and participants", None),
        ("Interventions and main outcome measures", None),
        ("Measurements and main results", None),
        ("Methods", None),
    ],
)
def test_a_heading_states_an_element_only_if_it_names_nothing_else(text, element):
    assert pico.stated_by(heading(text)) == element


def test_a_users_table_that_takes_a_heading_from_the_methods_takes_its_element_too():
    assert pico.stated_by(Heading("Outcomes", "RESULTS")) is None


def test_only_an_abstract_with_an_elements_own_heading_tells_where_it_is_not():
    names = ["Aim", "Design", "Setting and patients", "Patients", "Outcomes", "Results"]
    fine = Document("1", list("abcdef"), headings=list(map(heading, names)))
    plain = Document("2", ["a"], headings=[heading("Methods")])
    assert pico.targets_of([fine, plain, Document("3", ["a"])]).tolist() == [
        [-1, -1, -1],
        [0, -1, 0],
        [-1, -1, 0],
        [1, -1, 0],
        [0, -1, 1],
        *[[-1, -1, -1]] * 3,
    ]
    assert (pico.are_in([plain, fine]), pico.are_in([plain])) == (True, False)
