import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_sscls.documents import Document
from keras_sscls.text import heading_table, sections, splitting
from keras_sscls.text.splitting import Part

TABLE = heading_table.built_in()


def split(*parts, table=TABLE):
    parts = [Part(part) if isinstance(part, str) else part for part in parts]
    return splitting.split_abstract(Document("1", [""]), parts, table)


def labels(document):
    return [heading and heading.label for heading in document.headings]


@pytest.mark.parametrize(
    "sentences",
    [
        ["We grew E. coli and S. aureus overnight.", "Candida spp. were rare."],
        ["They took 5 mg b.i.d. for a week, then 2 mg/kg i.v. daily.", "None left."],
        ["Smith et al. reported this (see Fig. 2).", "Lee et al. (2019) did not."],
        ["It was 3.5 vs. 4.25 (P = .04).", "Drug A vs. Placebo was not tested."],
        ["J. R. Smith led the U.S. trial.", "It ended early."],
        ["Levels rose.", "mRNA was stable.", "p53 was lost.", "β-blockers helped."],
        ["All had cancer.", "Most took vitamin D.", "Few fell."],
        ["The mean age was 64 yrs.", "Half were men."],
        ["Is it safe?", "We asked 40 nurses, e.g. Dr. Ito."],
        ["See Fig. 2.", "p53 rose.", "It was 5 vs. 6.", "Levels fell."],
        ["All took vitamin D.", "25 died in New York.", "Qualitative work followed."],
        ["Pain fell (P<0. 05) by day 3.", "25 patients left."],
    ],
)
def test_scientific_sentences(sentences):
    assert split(" ".join(sentences)).sentences == sentences


@pytest.mark.parametrize(
    "form",
    [
        "{U}: ",
        "{T}: ",
        "{U}. ",
        "{T}. ",
        "{T}\n",
        "{T} - ",
        "{T}:",
        "<b>{T}:</b> ",
        "{U} ",
        "{T}-",
        "(1) {T}: ",
        "2. {T}: ",
    ],
)
def test_headings_in_each_form_are_removed_and_give_labels(form):
    own = {
        "Background": ["Falls are common."],
        "Patients and methods": ["We enrolled 80 adults.", "Each kept a diary."],
        "Results": ["Half fell less."],
        "Conclusion": ["Diaries help."],
    }
    text = " ".join(form.format(U=h.upper(), T=h) + " ".join(s) for h, s in own.items())
    document = split(text)
    assert document.sentences == [sentence for each in own.values() for sentence in each]
    assert [text[start:end] for start, end in document.offsets] == document.sentences
    expected = ["BACKGROUND", "METHODS", "METHODS", "RESULTS", "CONCLUSIONS"]
    assert sections.heading_labels(document) == expected
    assert document.headings[1].text.lower() == "patients and methods"


@pytest.mark.parametrize(
    "text",
    [
        "Results were mixed. Methods differ widely. Patients were told.",
        "We compared two methods: surgery and rest. COPD: a common cause.",
        "The trial had three arms: (a) rest, (b) drugs, and (c) 2000 steps a day.",
        "It rose on a scale (PedsQL)\xa9 after surgery. We used SPSS (IBM \xa9 2019). It was 25.",
        "We searched widely. Published by December 2020, 14 RCTs met criteria. It helps.",
        "It crashes. Copyright by law is mine. Please give me permission to use it. Thanks Bob.",
        "Type 2 diabetes is common. Patients 65 or older took part. Results 1 year on were good.",
        "Copyright law limits sharing. We asked 40 librarians about it.",
    ],
)
def test_prose_that_looks_like_a_heading_or_a_notice_stays(text):
    document = split(text)
    assert " ".join(document.sentences) == text
    assert not any(document.headings)


@pytest.mark.parametrize(
    "notice",
    [
        " \xa9 2019 Example Press Ltd. All rights reserved.",
        "Copyright \xa9 2015 The Society. Published by Example Inc. All rights reserved.",
        " (c) 2016 APA, all rights reserved.",
        " (PsycINFO Database Record (c) 2016 APA, all rights reserved)",
        " This article is protected by copyright. All rights reserved.",
    ],
)
def test_notices_are_left_out(notice):
    assert split(f"It works. It is cheap.{notice}").sentences == ["It works.", "It is cheap."]


def test_a_notice_at_the_start_takes_no_prose_with_it():
    sentences = ["Apps request permissions that they never use.", "We built a tool."]
    assert split("\xa9 2018 IEEE. " + " ".join(sentences)).sentences == sentences


def test_words_within_a_section_are_no_headings():
    own = ["Goal-Directed care helps.", "PROMIS: scores rose.", "GROUP A: pain fell."]
    document = split(f"Aim: To see. Methods: We looked. Results: It fell. {' '.join(own)}")
    assert (document.sentences[3:], labels(document)[3:]) == (own, ["RESULTS"] * 3)


PIECES = ["METHODS:", "Results.", "E. coli", "vs.", "3.5", "grew", "We", ".", "?", "(", ")", "\n"]


@given(st.lists(st.sampled_from(PIECES) | st.text("aB1.:; é\t", max_size=4), max_size=30))
def test_only_headings_and_white_space_lie_outside_the_sentences(pieces):
    text = " ".join(pieces)
    document = split(text)
    at, outside = 0, ""
    for (start, end), sentence in zip(document.offsets or (), document.sentences, strict=False):
        assert at <= start < end
        assert text[start:end] == sentence == sentence.strip()
        at, outside = end, outside + text[at:start]
    rest = (outside + text[at:]).replace("METHODS", "").replace("Results", "")
    assert not rest.strip(" \n\t.:")


def test_a_stated_heading_falls_back_on_nlms_category():
    document = split(
        Part("Falls are common.", "WHY WE CARE", "BACKGROUND"),
        Part("We counted them.", "METHODS AND RESULTS", "RESULTS"),
        Part("Aim: none is stated", "ODD"),
    )
    assert labels(document)[:2] == ["BACKGROUND", None]
    assert document.headings[0].text == "WHY WE CARE"


@pytest.mark.parametrize(
    ("heading", "label"),
    [
        ("Design, Setting, and Participants", "METHODS"),
        ("MAIN OUTCOME MEASURE(S)", "METHODS"),
        ("Background/Aims", "BACKGROUND"),
        ("AUTHORS’ CONCLUSIONS", "CONCLUSIONS"),
        ("Methods & Results", ""),
        ("Trial registration", ""),
        ("Weather", None),
    ],
)
def test_the_built_in_table(heading, label):
    assert TABLE.look_up(heading) == label


def test_another_table_gives_its_labels_and_the_usual_headings_are_still_removed():
    table = heading_table.table_of({"Facts": "facts", "Held": "ruling"})
    document = split("Facts: He fell. Methods: We read it. Held: She must pay.", table=table)
    assert document.sentences == ["He fell.", "We read it.", "She must pay."]
    assert labels(document) == ["facts", None, "ruling"]


def test_what_can_be_learned_from():
    whole = "AIM: To see. METHODS: We looked. RESULTS: We saw."
    part = sections.labelled_part(split(f"{whole} TRIAL REGISTRATION: NCT1."))
    assert (part.sentences[-1], part.labels) == ("We saw.", ["OBJECTIVE", "METHODS", "RESULTS"])
    assert sections.labelled_part(split(f"Falls are common. {whole}")) is None
    assert sections.labelled_part(split("METHODS: We looked. RESULTS: We saw.")) is None
    lone = split("BACKGROUND: Falls are common. We looked. We saw some. They hurt.")
    assert labels(lone) == [None] * 4
