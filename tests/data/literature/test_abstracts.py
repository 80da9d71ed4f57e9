"""What is made of an abstract's text, whichever export holds it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_sscls.data.literature import markup
from keras_sscls.data.text import heading_table
from keras_sscls.data.text.splitting import Part
from tests.support import invoke, json_lines

SECTIONS = {
    "Background": "Clots are common in the old.",
    "Methods": "We gave two drugs to 80 adults.",
    "Results": "Fewer of them had clots.",
    "Conclusions": "Both drugs are of use.",
}
SENTENCES, LABELS = list(SECTIONS.values()), [name.upper() for name in SECTIONS]
STRUCTURED = " ".join(f"{name}: {text}" for name, text in SECTIONS.items())
SPANISH = (
    "Resumen: Los trombos son comunes en la vejez. Dimos dos fármacos a 80 adultos. Ambos sirven."
)
TRANSLATIONS = [
    SPANISH,
    "Résumé. Les caillots sont fréquents. Conclusion : Les deux sont utiles pour le patient.",
    "Gerinnsel sind im Alter häufig. Wir gaben zwei Mittel, und die Wirkung ist bei beiden gut.",
    "Os coágulos são comuns na velhice. Demos dois fármacos, e ambos foram úteis para os doentes.",
    "Тромбы часто встречаются. Мы дали два препарата.",
    "血栓在老年人中很常见。我们给八十名成年人服用了两种药物。两种药物均有效。",
]


def converted(*abstracts, title="T"):
    fields = "".join(f"AB  - {text}\n" for text in abstracts)
    done = invoke("data", "convert", "-", stdin=f"TY  - JOUR\nTI  - {title}\n{fields}ER  - \n")
    [line] = json_lines(done.stdout)
    assert [line["abstract"][a:b] for a, b in line["offsets"]] == line["sentences"]
    return line


def labelled(*abstracts):
    line = converted(*abstracts)
    return line["sentences"], line.get("labels")


@pytest.mark.parametrize(
    "form",
    [
        "<h4>{}</h4>{}",
        "<h3 class='a'>{}:</h3> <p>{}</p>",
        "<jats:sec><jats:title>{}</jats:title><jats:p>{}</jats:p></jats:sec>",
        '<sec id="s1"><label>1</label><title>{}</title><p>{}</p></sec>',
        "<p><strong>{}:</strong> {}<p>",
        "<P><B>{}</B>: {}</P>",
        "<b>{}</b>{}<br>",
        '<AbstractText Label="{}">{}</AbstractText>',
        "&lt;p&gt;&lt;b&gt;{}&lt;/b&gt; {}&lt;/p&gt;",
        "{}{}",
        "{} {} ",
    ],
)
@pytest.mark.parametrize(
    "lead", ["", "Abstract", "Abstract - ", "ABSTRACT\u2014", "<title>Abstract</title>"]
)
def test_tagged_or_glued_sections_are_headings(lead, form):
    text = lead + "".join(form.format(*section) for section in SECTIONS.items())
    assert labelled(text) == (SENTENCES, LABELS)


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("It was 10<sup>-5</sup> per m<sup>2</sup>.", "It was 10^-5 per m2."),
        ("CO<inf>2</inf> fell in <i>E. coli</i> (p &lt; .01).", "CO2 fell in E. coli (p < .01)."),
        ("R&D had p &amp;lt; .05 and 5&#x3bc;g.", "R&D had p < .05 and 5μg."),
        ("It is <mml:math><mml:mfrac><mml:mn>1</mml:mn><mml:mn>2</mml:mn></mml:math>", "It is 1/2"),
        ("<i>Patients</i> were seen, if a<b and c>d.", "Patients were seen, if a<b and c>d."),
        ("We sought <infant> and <i>rats</i>.", "We sought <infant> and rats."),
        ("Few pages close a <p> tag.", "Few pages close a <p> tag."),
    ],
)
def test_inline_markup_becomes_text(marked, plain):
    line = converted(marked, title=marked)
    assert (line["sentences"], line["meta"]["title"]) == ([plain], plain)


TAGS = ["<p>", "</p>", "<i>", "</i>", "<sup>", "</sup>", "<br>", "<x:sec>", "</x:sec>", "<!-- -->"]


@given(st.lists(st.sampled_from([*TAGS, "word ", "\x01", " < ", "&"]), max_size=40))
def test_no_order_of_tags_loses_a_word(pieces):
    parts = markup.plain_parts(Part("".join(pieces)), heading_table.built_in())
    assert json.dumps(parts).count("word") == pieces.count("word ")


def test_a_subsection_takes_its_sections_label():
    text = "<sec><title>Results</title><sec><title>Site A</title><p>Few fell.</p></sec></sec>"
    assert labelled(f"<h4>Aim</h4>To see.<h4>Methods</h4>We looked.{text}")[1][2] == "RESULTS"


def test_a_key_message_may_come_first_and_a_section_may_lack_its_full_stop():
    text = "Key messageBoth help.ContextClots hurt.Methods80 adults took themResultsMRI was clear."
    assert labelled(text) == (
        ["Both help.", "Clots hurt.", "80 adults took them", "MRI was clear."],
        ["CONCLUSIONS", "BACKGROUND", "METHODS", "RESULTS"],
    )


@pytest.mark.parametrize(
    "text", ["Summary-level data were used.", "DesignExpert chose doses.", "Abstracts were read."]
)
def test_a_word_that_starts_like_a_heading_stays(text):
    assert labelled(text) == ([text], None)


def test_a_cochrane_section_that_the_table_lacks_takes_no_other_label():
    text = "Objectives To see. Search methods We looked. Synthesis of results Few fell. "
    line = converted(f"{text}Authors' conclusions It helps.")
    assert (line["headings"][2], line.get("labels")) == ("Synthesis of results", None)


@pytest.mark.parametrize(
    "heading", [" Plain language summary ", " LAY SUMMARY: ", "<h4>Plain English Summary</h4>"]
)
def test_a_lay_summary_is_left_out(heading):
    summary = f"{heading}Do pills help? Background: We asked. Conclusions: They do."
    assert labelled(STRUCTURED + summary) == labelled(STRUCTURED, summary) == (SENTENCES, LABELS)


@pytest.mark.parametrize(
    "text",
    [
        "We wrote to all. Plain language summary writing is hard. Few do it.",
        "Lay summary: Pills help. We gave two.",
        f"Pills matter. Lay summary: They help. {STRUCTURED}",
    ],
)
def test_what_may_be_the_abstract_is_not_taken_for_a_lay_summary(text):
    assert text.endswith(labelled(text)[0][-1])


@pytest.mark.parametrize("other", TRANSLATIONS)
def test_a_translation_is_left_out(other):
    for abstracts in ([STRUCTURED, other], [other, STRUCTURED], [f"{STRUCTURED} {other}"]):
        assert labelled(*abstracts) == (SENTENCES, LABELS)


def test_the_version_that_ebsco_marks_as_english_is_read():
    versions = [f"{STRUCTURED} (English)", "Trombi ovat yleisiä. (Finnish)"]
    versions = [f"{version} [ABSTRACT FROM AUTHOR]" for version in versions]
    assert labelled(*versions) == labelled(" ".join(versions[::-1])) == (SENTENCES, LABELS)


def test_another_language_stays_where_it_is_no_translation():
    notice = "\xa9 2020 The Authors. This is an open access article under the CC BY license."
    assert len(labelled(f"{SPANISH} {notice}")[0]) == 3
    dutch = "Trombose is erg. Het risico van een val stijgt met de jaren. We gaven twee pillen."
    assert len(labelled(dutch)[0]) == 3
    funder = "Instituto de Salud y Fondo para la Ciencia de los Andes del Sur."
    assert labelled(f"{STRUCTURED} Funding: {funder}")[0] == [*SENTENCES, funder]
