"""What is particular to each format of exports."""

import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keras_sscls import SsclsError
from keras_sscls.data.literature import latex
from tests.support import invoke, json_lines, literature
from tests.support.literature import EVERY_WRITER, papers

TAGGED = ["medline", "ris", "ovid", "cochrane", "scopus", "wos", "endnote"]


def facts(corpus):
    return [(d.id, *d.article[:3], d.sentences) for d in corpus.records]


def expected(some):
    return [(p.pmid, p.title, p.year, p.doi, p.sentences) for p in some]


@pytest.mark.parametrize("kind", EVERY_WRITER)
def test_the_command_reads_each_format_from_a_pipe_and_by_its_name(kind):
    some = papers(2)
    for flags in ([], ["--format", kind]):
        done = invoke("data", "convert", "-", *flags, stdin=EVERY_WRITER[kind](some))
        assert [line["sentences"] for line in json_lines(done.stdout)] == [
            p.sentences for p in some
        ]


# Words that are tags, or nearly, where they start a line.
WORDS = st.sampled_from(
    "TY ER AB PT EF PMID CI: 95% %0 %X <1> - Record DOI: (2020) é falls".split()
)


@settings(derandomize=True, max_examples=40)
@given(st.lists(st.lists(WORDS, max_size=30), min_size=1, max_size=4), st.booleans())
@pytest.mark.parametrize("kind", TAGGED)
def test_the_tagged_parser_gives_back_every_word(reading, kind, abstracts, is_windows):
    texts = [" ".join(["We", *words, "saw."]) for words in abstracts]
    some = [p._replace(sections=[("", [t])]) for p, t in zip(papers(4), texts, strict=False)]
    export = EVERY_WRITER[kind](some).replace("\n", "\r\n" if is_windows else "\n")
    records = reading(export, "a.txt", encoding="utf-8").records
    assert [(d.id, d.text.split()) for d in records] == [
        (p.pmid, p.sentences[0].split()) for p in some
    ]


@pytest.mark.parametrize("kind", EVERY_WRITER)
def test_no_cut_crashes_or_silently_shortens_an_abstract(reading, kind):
    some = papers(2)
    export = EVERY_WRITER[kind](some)
    for end in range(len(export) // 2, len(export), 11):
        try:
            corpus = reading(export[:end], "a.txt", encoding="utf-8")
        except SsclsError:
            continue
        read = [d.sentences for d in corpus.records]
        is_whole = read == [p.sentences for p in some][: len(read)]
        assert is_whole or corpus.notes or export[end - 1] in ".\n"


def test_the_type_of_a_ris_record_may_stand_anywhere(reading):
    export = "DB  - Mine\nAB  - It works.\nTY  - JOUR\nTI  - {}\nER  - \n\n"
    records = reading(export.format("A") + export.format("B"), "a.txt").records
    assert [(d.article.title, d.sentences) for d in records] == [(t, ["It works."]) for t in "AB"]
    with pytest.raises(SsclsError, match="line 7: the file is cut off"):
        reading(export.format("A") + export[:25], "a.ris")


@pytest.mark.parametrize(("kind", "mark"), [("cochrane", "Record #3"), ("scopus", "Caf\xe9s")])
def test_a_cut_before_a_records_title_is_an_error(reading, kind, mark):
    export = EVERY_WRITER[kind](papers(3))
    with pytest.raises(SsclsError, match=r"line \d+: the file is cut off"):
        reading(export[: export.rindex(mark)], "a.txt")


def test_scopus_with_its_doi_below_its_link_and_few_fields(reading):
    record = "Ito, A.\n{0}\n(2015) J Inv, 1.\nhttp://www.scopus.com/r?eid=7\n\nDOI: 10.5555/{0}\n"
    export = "\n".join(f"{record.format(title)}ABSTRACT: It works.\n" for title in "AB")
    assert facts(reading(export, "a.txt")) == [
        (f"10.5555/{title}", title, 2015, f"10.5555/{title}", ["It works."]) for title in "AB"
    ]


def test_refer_has_no_types(reading):
    export = "".join(f"%A Ito\n%X Work {n} is done.\n%D 200{n}\n%T {n}\n\n" for n in "12")
    assert [fact[1:] for fact in facts(reading(export, "a.txt"))] == [
        (n, 2000 + int(n), None, [f"Work {n} is done."]) for n in "12"
    ]


def test_endnotes_superscript_keeps_its_value(reading):
    paper = papers(1)[0]._replace(sections=[("", ["TEXT"])])
    text = 'It was 10</style><style face="superscript">5</style><style> in all.'
    export = literature.as_endnote_xml([paper]).replace("TEXT", text)
    assert reading(export, "a.xml").records[0].sentences == ["It was 10^5 in all."]


@pytest.mark.parametrize(
    "form",
    [
        "{}",
        '<!DOCTYPE article SYSTEM "a.dtd">\n{}',
        "<OAI-PMH><record><metadata>{}</metadata></record></OAI-PMH>",
    ],
)
@pytest.mark.parametrize("namespace", ["", 'xmlns="https://jats.nlm.nih.gov/ns" '])
def test_one_jats_article(reading, form, namespace):
    record = literature.jats_record(papers(1)[0]).replace("xmlns:", f"{namespace}xmlns:")
    assert facts(reading(form.format(record), "a.xml")) == expected(papers(1))


def test_jats_gives_its_english_abstract_as_text(reading):
    formula = "<alternatives><tex-math>\\x</tex-math><mml:math><mml:mi>x</mml:mi></mml:math>"
    export = (
        '<article xml:lang="es"><front><article-meta><abstract><p>Sirve.</p></abstract>'
        '<trans-abstract xml:lang="en"><title>Abstract</title>'
        f"<p><inline-formula>{formula}</alternatives></inline-formula> was 1&ndash;2.</p>"
        "<fig><caption><p>A figure.</p></caption></fig></trans-abstract>"
        "</article-meta></front></article>"
    )
    assert reading(export, "a.nxml").records[0].sentences == ["x was 1\u20132."]


def test_openalex_as_an_array_and_as_pages(reading):
    works = list(map(literature.openalex_work, papers(3)))
    pages = [{"meta": {"count": 3}, "results": some} for some in (works[:2], works[2:])]
    for export in (json.dumps(works), json.dumps(pages), "".join(map(json.dumps, pages))):
        assert facts(reading(export, "a.json")) == expected(papers(3))
    titles = reading(json.dumps(works), "a.json", text_column="display_name", id_column="none")
    assert titles.records[0].sentences == [papers(1)[0].title]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (
            r"M{\"u}ller saw 50% of {HIV} \& 20\% of R&D #1.",
            "Müller saw 50% of HIV & 20% of R&D #1.",
        ),
        (r"{\it In vivo}, p {\textless} .05 and q$<$0.1", "In vivo, p < .05 and q<0.1"),
        (r"$\alpha$, \textbeta{} and 10$^{5}$", "α, β and 10^5"),
        (
            r"It costs $5-$10, or US\$3, in ~5\% (Fig.~2)",
            "It costs $5-$10, or US$3, in ~5% (Fig. 2)",
        ),
        (r"{[}95\%] \ours{ok} and \ours{}", r"[95%] ok and \ours"),
        ("One\n   line.\n\n Two.", "One line.\nTwo."),
        ("{" * 2000, "{" * 2000),
        (r"Aged 18~65, 95\% CI 1.2~3.4, of 10~000", "Aged 18~65, 95% CI 1.2~3.4, of 10 000"),
        (r"$5 a day vs $10 per week for IL-1$\beta$", "$5 a day vs $10 per week for IL-1β"),
    ],
    ids=range(9),
)
def test_latex_becomes_text(value, text):
    assert latex.plain_text(value) == text


def test_a_bibtex_entry_needs_no_key(reading):
    entry = "@article{\n   title = {Falls},\n   abstract = {They are common.}\n}\n\n"
    assert [d.sentences for d in reading(entry * 2, "a.bib").documents] == [
        ["They are common."]
    ] * 2


@pytest.mark.parametrize("preface", ["Scopus\nEXPORT DATE: 01 May 2024\n\n", "% Mine, all\n" * 9])
def test_bibtex_as_databases_write_it(reading, preface):
    export = (
        f'{preface}@string{{t = "A title"}}\n'
        "@ARTICLE{van Ito2020,\ntitle=t,\nfunding_text 1={A},\nnote={x},\nnote={PMID: 123},\n"
        "abstract={Half (50\n% of all) had 10\\textsuperscript{5}. Write to a@b.org.},\n}\n"
        "% @article{gone, abstract={Commented out.}}\n@comment{Nothing.}\n"
        '@book{b, date="2019-05", doi={10.5555/a\\_b}, abstract="It works."}'
    )
    assert facts(reading(export, "a.txt")) == [
        ("123", "A title", None, None, ["Half (50 % of all) had 10^5.", "Write to a@b.org."]),
        ("10.5555/a_b", None, 2019, "10.5555/a_b", ["It works."]),
    ]


def zipped(parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return content.getvalue()


DOCX = zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": "<document/>"})
ODT = zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": "<a/>"})


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.pdf", b"%PDF-1.7\n%\xe2\xe3\n1 0 obj", "a PDF"),
        ("a.txt", b"%PDF-1.4\n1 0 obj", "a PDF"),
        ("a.docx", DOCX, "a Word document"),
        ("a.xlsx", DOCX, "a Word document"),
        ("a.docx", DOCX[:60], "a Word document"),
        ("a.doc", b"\xd0\xcf\x11\xe0" + bytes(600), "a Word document"),
        ("a.doc", b"{\\rtf1\\ansi TY  - JOUR}", "an RTF document"),
        ("a.odt", ODT, "an OpenDocument text"),
    ],
    ids=range(8),
)
def test_a_pdf_or_a_word_processors_file_is_refused_by_name(tmp_path, name, content, kind):
    (tmp_path / name).write_bytes(content)
    done = invoke("data", "convert", tmp_path / name)
    assert done.exit_code == 1
    assert f"{name} is {kind}" in done.stderr
    assert "RIS" in done.stderr


@pytest.mark.parametrize(
    ("name", "sizes", "labelled"),
    [
        ("subgroups.ris", [6], True),
        ("notice.ris", [2], False),
        ("markup-inline.csv", [4], True),
        ("markup-sections.ris", [4], True),
        ("abstract-prefix.csv", [8], True),
        ("plain-summary.ris", [5], True),
        ("second-language.ris", [4], True),
        ("glued-headings.ris", [6], True),
        ("ris-late-ty.ris", [2, 2], False),
        ("pmid-missed.ris", [2], False),
        ("plain-export.txt", [3, 3], False),
        ("references.bib", [2], False),
        ("inverted-index.jsonl", [1], False),
        ("pmc_article.nxml", [9], True),
    ],
)
@pytest.mark.slow
def test_the_shared_cases(name, sizes, labelled):
    lines = json_lines(invoke("data", "convert", literature.shared("../cases") / name).stdout)
    assert [len(line["sentences"]) for line in lines] == sizes
    assert {bool(line["labels"]) for line in lines} == {labelled}
