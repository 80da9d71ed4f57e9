import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_sscls.core.documents import Document
from keras_sscls.data.text import heading_table, splitting
from keras_sscls.data.text.splitting import Part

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
    assert splitting.heading_labels(document) == expected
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
    part = splitting.labelled_part(split(f"{whole} TRIAL REGISTRATION: NCT1."))
    assert (part.sentences[-1], part.labels) == ("We saw.", ["OBJECTIVE", "METHODS", "RESULTS"])
    assert splitting.labelled_part(split(f"Falls are common. {whole}")) is None
    assert splitting.labelled_part(split("METHODS: We looked. RESULTS: We saw.")) is None
    lone = split("BACKGROUND: Falls are common. We looked. We saw some. They hurt.")
    assert labels(lone) == [None] * 4


OUTLINE = {
    "BACKGROUND": "Clots are common.",
    "METHODS": "We gave two drugs.",
    "RESULTS": "Fewer had clots.",
    "CONCLUSIONS": "Both help.",
}
NAMES = [
    *["HEPARIN", "LOW DOSE", "OLDER ADULTS", "DIABETIC PATIENTS", "TYPE 2 PATIENTS", "CONTROLS"],
    *["CANCER SURVIVORS", "BRCA CARRIERS", "TP53", "EMPA-REG OUTCOME", "IMPACT TRIAL", "PROSPER"],
    *[
        "HOSPITAL SETTING",
        "TEXT MESSAGE",
        "COPY NUMBER",
        "AIM-HIGH",
        "Older Patients",
        "CONTROL ARM",
    ],
]


def structured(section, *sentences):
    """The text of `OUTLINE` with these sentences in one section, and each sentence's label."""
    own = {
        name: [first, *(sentences if name == section else ())] for name, first in OUTLINE.items()
    }
    text = " ".join(f"{name}: {' '.join(each)}" for name, each in own.items())
    return text, [(sentence, name) for name, each in own.items() for sentence in each]


def labelled(text):
    document = split(text)
    return list(zip(document.sentences, labels(document), strict=True))


@given(st.sampled_from(list(OUTLINE)), st.lists(st.sampled_from(NAMES), min_size=1, max_size=6))
def test_a_name_before_a_colon_stays_in_its_sentence_and_section(section, names):
    text, expected = structured(section, *(f"{name}: 12% had clots." for name in names))
    assert labelled(text) == expected


@pytest.mark.parametrize(
    ("section", "sentence"),
    [
        ("RESULTS", "PATIENTS: 12% had clots."),
        ("RESULTS", "PRIMARY OUTCOME: 12% had clots."),
        ("RESULTS", "SUBGROUP ANALYSIS: 12% had clots."),
        ("RESULTS", "HEPARIN RESULTS: 12% had clots."),
        ("RESULTS", "AIMS: scores fell."),
        ("RESULTS", "IMPACT: 12% had clots."),
        ("METHODS", "VALUE: 400 adults took part."),
        ("METHODS", "SCOPE: 400 adults took part."),
        ("METHODS", "IMPACT II enrolled 400 adults."),
        ("METHODS", "Patient- and nurse-rated pain was noted."),
        ("METHODS", "We had two kinds of PATIENTS: young and old."),
        ("METHODS", "We followed the Narrative Evidence Synthesis: Basic Steps guide."),
        ("BACKGROUND", "AIM-HIGH showed no gain."),
    ],
)
def test_a_listed_heading_that_is_out_of_place_stays(section, sentence):
    text, expected = structured(section, sentence)
    assert labelled(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "We gave two drugs. HEPARIN: 12% bled. APIXABAN: 9% bled. EDOXABAN: 8% bled.",
        "HEPARIN: 12% bled. APIXABAN: 9% bled.",
        "IMPACT: a trial of two drugs. Both help.",
        "Abstract Syntax Trees are parsed. We prune them.",
    ],
)
def test_names_stay_in_an_abstract_with_no_headings(text):
    test_prose_that_looks_like_a_heading_or_a_notice_stays(text)


@pytest.mark.parametrize(
    ("listed", "unlisted"),
    [
        ("BACKGROUND", "BACKGROUD"),
        ("METHODS", "PROBANDS AND METHODS"),
        ("METHODS", "PROGRAM DESIGN"),
        ("RESULTS", "CLINICAL FINDINGS"),
        ("CONCLUSIONS", "TREATMENT RECOMMENDATIONS"),
    ],
)
def test_an_unlisted_heading_is_removed_and_gives_no_label(listed, unlisted):
    text, expected = structured(None)
    assert labelled(text.replace(listed, unlisted)) == [
        (sentence, None if label == listed else label) for sentence, label in expected
    ]


@pytest.mark.parametrize("heading", ["TWEETABLE ABSTRACT", "DANISH TRIAL REGISTER", "LAY SUMMARY"])
def test_an_unlisted_last_section_is_no_conclusion(heading):
    text, expected = structured(None)
    assert labelled(f"{text} {heading}: See online.") == [*expected, ("See online.", None)]


def test_what_may_start_a_missing_section_keeps_its_words_and_gives_no_label():
    document = split("AIM: To see. WHAT WE DID: We looked. RESULTS: We saw.")
    assert document.sentences == ["To see.", "WHAT WE DID: We looked.", "We saw."]
    assert document.headings[1] == ("WHAT WE DID", None)


def test_methods_may_follow_the_results():
    text = "AIM: To see. RESULTS: We saw. PATIENTS AND METHODS: We looked. CONCLUSION: It is so."
    assert labels(split(text)) == ["OBJECTIVE", "RESULTS", "METHODS", "CONCLUSIONS"]


@pytest.mark.parametrize(
    "sentence",
    [
        "All rights reserved to the tenant by the lease are listed.",
        "All Rights Reserved: A Survey of Film Archives.",
        "Copyright 1976 reforms changed how libraries lend.",
        "Copyright by Default harms archives.",
        "Copyright of images is the property of the museum in most countries.",
        "Copyright \xa9 symbols appear on half of the pages.",
        "Published by Example Press, the guide comes under an open licence.",
        "Published on behalf of WHO, the guideline covers falls.",
        "This article is protected by copyright, unlike the data in it.",
        "This is an open access article charge survey.",
        "(c) 2000 patients gave permission to use their data.",
        "(c) The Authors of each trial were asked for permission.",
        "\xa9 marks appear on few pages.",
        "We used Statpack \xa9 2019 for the analysis.",
        "We used Statpack \xa9 2019.",
        "We used Statpack 25 \xa9 2019 Acme Corp.",
        "We used a pump (Acme Inc. \xa9 2019).",
        "We used Flowmax\xae under a free licence.",
        "Doses varied: (a) 500 IU. (b) 1000 IU. (c) 2000 IU.",
    ],
)
@pytest.mark.parametrize(
    ("form", "notice"),
    [
        ("{} We read 80 cases.", ""),
        ("We read 80 cases. {}", ""),
        ("We read 80 cases. {}", " \xa9 2020 Example Press. All rights reserved."),
    ],
)
def test_a_sentence_with_the_words_of_a_notice_stays(sentence, form, notice):
    text = form.format(sentence)
    assert " ".join(split(text + notice).sentences) == text


@pytest.mark.parametrize(
    "sentence", ["Copyright law limits sharing.", "Few works enter the public domain."]
)
def test_an_abstract_about_copyright_may_follow_a_notice(sentence):
    assert split(f"\xa9 2018 Example Press. {sentence} So.").sentences == [sentence, "So."]


@pytest.mark.parametrize(
    "notice",
    [
        "All rights reserved.",
        "Published by Example Inc.",
        "\xa9 2020 Soci\xe9t\xe9 royale de chimie. Published by Example SAS. All rights reserved.",
        "\xa9 2021, The Author(s), under exclusive licence to Example GmbH, part of Example Group.",
        "\xa9 Author(s) (or their employer(s)) 2020. Re-use permitted under CC BY-NC. No "
        "commercial re-use. See rights and permissions. Published by Example.",
        "\xa9 2022 by the authors. Licensee Example, Basel. This article is an open access article "
        "distributed under the terms and conditions of the Creative Commons Attribution license.",
        "\xa9 2024 Example Ltd. All rights are reserved, including those for text and data mining.",
        "Published 2016. This article is a U.S. Government work and is in the public domain.",
        "Copyright of Falls is the property of Example and its content may not be copied or sent.",
    ],
)
def test_each_publishers_notice_is_left_out(notice):
    test_notices_are_left_out(f" {notice}")


def test_a_notice_that_follows_no_full_stop_is_left_out():
    assert split("It works in Peru \xa9 2019 Example Press").sentences == ["It works in Peru"]
