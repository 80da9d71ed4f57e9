"""The readers of literature exports."""

import csv
import gzip
import html
import http.server
import json
import re
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

import keras_sscls as sscls
from keras_sscls import SsclsError
from keras_sscls.core import limits
from keras_sscls.data.literature import xml_records
from tests.support import ROOT, invoke, json_lines, literature
from tests.support.literature import EVERY_WRITER as WRITERS
from tests.support.literature import papers, xml_of, xml_record

SOME = [*papers(2), papers(1, 3)[0]._replace(sections=[]), *papers(2, 4, headings=False)]
SAVINGS = {
    "plain": str.encode,
    "Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "no last line end": lambda text: text.rstrip().encode(),
}


def facts(documents):
    return [(d.id, *d.article[:3], d.sentences if d.has_text else []) for d in documents]


def expected(some):
    return [(p.pmid, p.title, p.year, p.doi, p.sentences) for p in some]


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", WRITERS)
def test_each_format_is_known_by_its_content(reading, kind, saving):
    corpus = reading(SAVINGS[saving](WRITERS[kind](SOME)), "export.txt")
    assert corpus.format == kind
    assert facts(corpus.records) == expected(SOME)
    labels = [[name for name, own in p.sections for _ in own] for p in SOME[:2]]
    assert [d.labels for d in corpus.records] == [*labels, None, None, None]
    assert any(re.search(r"\b1\D+5\b.*line \d", note) for note in corpus.notes)


@pytest.mark.parametrize("kind", WRITERS)
def test_files_joined_end_to_end(reading, kind):
    halves = (WRITERS[kind](some) for some in (SOME[:2], SOME[2:]))
    joined = "".join(f"\ufeff{half}" for half in halves)
    assert facts(reading(joined, "both.txt").records) == expected(SOME)


@pytest.mark.parametrize("kind", WRITERS)
def test_a_cut_anywhere_in_an_abstract_is_an_error_with_its_place(reading, kind):
    some = papers(3)
    text = WRITERS[kind](some)
    start = text.rindex("BACKGROUND")
    for end in range(start, text.rindex("CONCLUSIONS") + 20, 17):
        if kind == "endnote" and text[end - 1] in ".\n":  # nothing marks the end of its records
            continue
        with pytest.raises(SsclsError, match=r"cut\.txt, line \d+"):
            reading(text[:end], "cut.txt")
    with pytest.raises(SsclsError, match=r"cut\.gz, line \d+"):
        reading(gzip.compress(text.encode())[:-30], "cut.gz")


@pytest.mark.parametrize("kind", ["medline", "ris", "ovid"])
@pytest.mark.parametrize("tag", ["AB\xa0\xa0-\xa0", "AB  \u2013 "])
def test_a_tag_that_a_word_processor_changed(reading, kind, tag):
    text = WRITERS[kind](SOME).replace("AB  - ", tag)
    assert facts(reading(text, "a.txt").records) == expected(SOME)


def test_ris_followed_by_another_format_is_an_error(reading):
    with pytest.raises(SsclsError, match="line 13: "):
        reading(literature.as_ris(papers(1)) + literature.as_medline(papers(2)), "a.txt")


def test_ris_with_wrapped_lines_and_headings_on_their_own(reading):
    text = "Falls are common in older people who live in\nthe homes that they have had for years"
    lines = "".join(f"{heading}\n{text}\n" for heading in ("Aim", "Methods", "Results"))
    [record] = reading(f"TY  - JOUR\nAB  - {lines}ER  - \n", "a.ris").records
    assert record.sentences == [text.replace("\n", " ")] * 3


def test_xml_cut_between_records_is_an_error(reading):
    with pytest.raises(SsclsError, match=r"a\.xml, line \d+: .*\b2\b"):
        reading(literature.as_xml(papers(2)).removesuffix("</PubmedArticleSet>\n"), "a.xml")


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("pubmed-xml", "part 2</ArticleTitle>", "part 2</Title>"),
        ("pubmed-xml", "part 2", "R&D"),
        ("pubmed-xml", "part 2", "\x0b"),
        ("pubmed-xml", xml_record(papers(3)[1]), xml_record(papers(3)[1])[:300]),
        ("pubmed-xml", xml_record(papers(3)[1]), xml_record(papers(3)[1])[300:]),
        ("ris", "ER  - \n\nTY  - JOUR\nT1  - Caf\xe9s & <falls>, part 3", None),
        ("csv", 'part 2"', 'part "2" of 3"'),
        ("csv", 'part 2"', "part 2"),
        ("csv", 'part 2"', 'part "2" of\nthree, or so"'),
        ("ris", literature.as_ris(papers(3)[1:2]), literature.as_ris(papers(3)[1:2])[:150].strip()),
        ("csv", "1002,in", "1002,in,out"),
        ("medline-xml", "part 2", "R&D"),
        ("jats", "part 2", "&own;"),
        ("endnote-xml", "part 2</style>", "part 2"),
        ("wos", "PM 1002\nER", "PM 1002"),
        ("scopus", "Ab.2\nhttps://www.scopus.com", "Ab.2\n"),
        ("bibtex", "part 2}}", "part 2}"),
        ("bibtex", "part 2}}", "part} 2}}"),
        ("openalex", json.dumps(literature.openalex_work(papers(3)[1])), "7"),
    ],
)
def test_one_bad_record_is_skipped_and_reported(tmp_path, kind, old, new):
    text, path = WRITERS[kind](papers(3)), tmp_path / "export.txt"
    assert text.count(old) == 1
    path.write_text(text.replace(old, new or old.removeprefix("ER  - ")), encoding="utf-8")
    done = invoke("data", "convert", path)
    assert [line["id"] for line in json_lines(done.stdout)] == ["1001", "1003"]
    assert done.stderr.count("export.txt, line ") == 1
    counts = json.loads(invoke("data", "inspect", path, "--json").stdout)
    assert (counts["records"], counts["documents"], counts["skipped"]) == (3, 2, {"damage": 1})


@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_with_no_abstract_says_how_to_export_again(tmp_path, kind):
    path = literature.write(tmp_path / "a.txt", kind, [p._replace(sections=[]) for p in SOME])
    for command in ("convert", "inspect"):
        done = invoke("data", command, path)
        assert done.exit_code == 1
        assert re.search(r"a\.txt\D+5\b", done.stderr)
        assert '"PubMed"' in done.stderr


@given(st.integers(1, 400))
def test_xml_reads_the_same_wherever_its_blocks_end(reading, size):
    body = "<!-- <PubmedArticle> -->".join(map(xml_record, SOME))
    body = body.replace("Autre texte.", "<![CDATA[</PubmedArticle>]]>")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(xml_records, "BLOCK_CHARACTERS", size)
        records = reading(xml_of(body), "a.xml").records
    assert facts(records) == expected(SOME)
    lines = xml_of(body).split("\n")
    starts = [n for n, line in enumerate(lines, start=1) if line.endswith("<PubmedArticle>")]
    assert [d.place for d in records] == [f"line {n} (record {k})" for k, n in enumerate(starts, 1)]


def test_books_markup_and_mathml(reading):
    book = """<PubmedBookArticle><BookDocument><PMID>9</PMID><Book><BookTitle>A <i>book</i>
    </BookTitle><PubDate><Year>1993</Year></PubDate></Book><Abstract>
    <AbstractText Label="UNLABELLED">CO<sub>2</sub> in <i>E. coli</i> is <mml:math>
      <mml:mi>x</mml:mi>
      <mml:mo>&lt;</mml:mo> <mml:mn>3</mml:mn>
    </mml:math> &#x3bc;M. It rose.</AbstractText></Abstract></BookDocument></PubmedBookArticle>
    <DeleteCitation><PMID>8</PMID></DeleteCitation>"""
    records = reading(xml_of(book), "a.xml").records
    assert facts(records) == [
        ("9", "A book", 1993, None, ["CO2 in E. coli is x<3 μM.", "It rose."])
    ]
    assert records[0].headings == [None, None]


def test_powers_and_fractions_keep_their_value(reading):
    text = (
        "10<sup>5</sup> per m<sup>2</sup> in <mml:math><mml:semantics><mml:mfrac><mml:mn>1</mml:mn>"
        "<mml:mn>2</mml:mn></mml:mfrac><mml:annotation>half</mml:annotation></mml:semantics>"
        '</mml:math>.</AbstractText><AbstractText Label="UNLABELLED">NCT1.'
    )
    body = xml_record(papers(1)[0]._replace(sections=[("RESULTS", ["TEXT"])]))
    [record] = reading(xml_of(body.replace("TEXT", text)), "a.xml").records
    assert record.sentences == ["10^5 per m2 in 1/2.", "NCT1."]
    assert record.headings == [("RESULTS", "RESULTS"), None]


def test_a_cut_within_a_character_or_a_last_cell(reading):
    text = literature.as_medline(papers(9)).encode()
    with pytest.raises(SsclsError, match=r"line \d+: .*utf-8"):
        reading(text[: text.rindex(b"\xc3") + 1], "a.nbib", encoding="utf-8")
    [note] = reading("title,abstract\nA,It works.\nB,We enro").notes
    assert "line 3" in note
    assert not reading("title,abstract,notes\nA,It works.,x\nB,So does this.\n").notes


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'text,label\n"See\n@article{foo,\n title=x}",bug\n'),
        ("a.txt", "1. Reset the router\nAsk about PMID: 12345\n"),
        ("a.txt", "RT this is great\nT1 won the final\n"),
        ("a.txt", "PT J is late\nOK then\n%0 off\n@ann {hi}\nSOURCE: Scopus\n"),
        ("a.txt", "<article>\n<p>A page.</p>\n</article>\n"),
        ("a.txt", "TY - thanks a lot\nOK - will do\n"),
    ],
)
def test_ordinary_text_is_not_taken_for_an_export(reading, name, text):
    assert reading(text, name).format in ("csv", "lines")


def test_xml_in_the_encoding_that_it_declares(reading):
    text = literature.as_xml(SOME).replace('"1.0"', '"1.0" encoding="ISO-8859-1"', 1)
    assert facts(reading(text.encode("latin-1"), "a.xml").records) == expected(SOME)


def test_no_entity_is_expanded_and_nothing_is_fetched(reading, tmp_path):
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    (tmp_path / "secret").write_text("SECRET")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        doctype = (
            f'<!DOCTYPE PubmedArticleSet SYSTEM "{url}/a.dtd" [<!ENTITY a "SECRET">'
            f'<!ENTITY b SYSTEM "{tmp_path}/secret"><!ENTITY c SYSTEM "{url}/c">]>'
        )
        body = "".join(map(xml_record, papers(4)))
        for number, entity in enumerate("abc", start=1):
            body = body.replace(f"part {number}", f"&{entity};")
        corpus = reading(xml_of(body, doctype), "a.xml")
        server.shutdown()
    assert facts(corpus.records) == expected(papers(1, 4))
    assert (len(corpus.damaged), asked) == (3, [])


@pytest.mark.parametrize(
    ("lines", "record_id"),
    [
        ("DP  - NLM\nAN  - 123\nDO  - 10.5555/x", "123"),
        ("DB  - Embase\nC5  - 123", "123"),
        ("DB  - Ovid MEDLINE(R)\nID  - 123", "123"),
        ("DP  - NLM\nID  - 17\nDO  - 10.5555/x", "10.5555/x"),
        ("PM  - 123 [https://www.ncbi.nlm.nih.gov/pubmed/?term=123]", "123"),
        ("UR  - https://www.ncbi.nlm.nih.gov/pubmed/?term=123", "123"),
        ("C3  - PUBMED 123,EMBASE 456", "123"),
        ("DB  - MEDLINE\nAN  - 2312345678; 123", "123"),
        ("N1  - Source Info: Vol. 3; PMID: NLM123.", "123"),
        ("AN  - MEDLINE:123", "123"),
        ("L2  - https://pubmed.ncbi.nlm.nih.gov/123/", "123"),
        ("DB  - i3h\nAN  - 123\nL3  - 10.5555/x", "10.5555/x"),
        ("ID  - 123\nDO  - https://doi.org/10.5555/x", "10.5555/x"),
        ("M3  - doi: 10.5555/x", "10.5555/x"),
        ("DO  - 10.5555/x.", "10.5555/x"),
        ("UR  - http://dx.doi.org/10.5555%2Fx", "10.5555/x"),
        ("AN  - pub.7\nU1  - PMC7 [PMCID]\nU1  - 123 [PMID]", "123"),
        ("L2  - https://ovidsp.ovid.com/ovidweb.cgi?T=JS&D=med5&NEWS=N&AN=123", "123"),
        ("L2  - https://ovidsp.ovid.com/ovidweb.cgi?T=JS&D=emed9&AN=123", "refs.ris#1"),
        ("AN  - WOS:000123\nC2  - 123", "refs.ris#1"),
    ],
)
def test_the_id_of_a_ris_record(reading, lines, record_id):
    [record] = reading(f"TY  - JOUR\n{lines}\nAB  - It works.\nER  -\n", "refs.ris").records
    assert record.id == record_id


@pytest.mark.parametrize(
    "lines",
    [
        "N2  - It works well. It is cheap.",
        "AB  - It works well. It is cheap.\nN2  - It works well. It is cheap.",
        "AB  - It works well.\nAB  - It is cheap.\nAB  - Copyright of X is the property of Y.",
        "AB  - It works well.\n\nIt is cheap.\nKW  - one\ntwo",
    ],
)
def test_the_abstract_of_a_ris_record(reading, lines):
    text = f"Provider: X\n\n1.\nTY  - JOUR\n{lines}\nER  - \nLink to the text\n"
    assert reading(text, "a.txt").records[0].sentences == ["It works well.", "It is cheap."]


@pytest.mark.parametrize(
    ("header", "delimiter"),
    [
        (("Document Title", "Publication Year", "Abstract", "DOI", "PMID", "Category"), ";"),
        (("Title", "Date", "Abstract Note", "DOI", "Medline PMID", "Notes"), ","),
        (("TI", "PY", "AB", "DI", "PM", "UT"), "\t"),
    ],
)
def test_each_databases_columns(reading, header, delimiter):
    text = literature.as_csv(SOME, header, delimiter=delimiter)
    assert facts(reading(text, "savedrecs.txt").records) == expected(SOME)


def test_which_tables_are_exports(reading):
    table = "pmid,title,abstract,label\n1,T,It works. It is cheap.,in\n1,T,Again.,in\n"
    assert [(d.sentences, d.labels) for d in reading(table).records] == [
        (["It works.", "It is cheap."], None),
        (["Again."], None),
    ]
    with pytest.raises(SsclsError, match=r"(?s)--label-column.*--text-column"):
        reading(table, label_column="label")
    assert reading(table, text_column="title", id_column="none").records[0].labels == ["in"]
    whole = reading(table, text_column="abstract", label_column="label", id_column="none")
    assert whole.records[0].labels == ["in"]
    by_sentence = "abstract_id,abstract_text,line_number,target\n7,One.,0,a\n7,Two.,1,b\n"
    assert [d.labels for d in reading(by_sentence).records] == [["a", "b"]]
    assert reading("abstract,text,label\n7,One. Two.,a\n").records[0].sentences == ["One. Two."]
    assert reading("title,doi,label\nOne. Two.,10.5555/x,a\n").records[0].labels == ["a"]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ('"TITLE","A title"\n"AUTHOR NAMES","Ito"\n"ABSTRACT","It works."\n', "Embase"),
        ("1. J Inv. 2020;1:1.\n\nA title.\n\nIt works.\n\nPMID: 123\n", "Abstract .text."),
    ],
)
def test_other_exports_are_refused_by_name(reading, text, kind):
    with pytest.raises(SsclsError, match=kind):
        reading(text, "a.txt")


@pytest.mark.parametrize("kind", WRITERS)
def test_a_record_past_the_limit_is_refused(reading, monkeypatch, kind):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 3000)
    monkeypatch.setattr(xml_records, "BLOCK_CHARACTERS", 500)
    assert len(reading(WRITERS[kind](papers(30)), "a.txt").records) == 30
    long = papers(1)[0]._replace(sections=[("", ["It works."] * 20)] * 30)
    with pytest.raises(SsclsError, match=r"line \d+.*3,000"):
        reading(WRITERS[kind]([long]), "a.txt")


def test_converted_articles_read_as_the_export_did(tmp_path):
    trial = papers(1, 9)[0]
    trial.sections.append(("TRIAL REGISTRATION", ["NCT1."]))
    export = literature.write(tmp_path / "a.nbib", "medline", [*SOME, trial])
    once, twice = tmp_path / "once.jsonl", tmp_path / "twice.jsonl"
    invoke("data", "convert", export, "--out", once)
    invoke("data", "convert", once, "--out", twice)
    assert sscls.read(once) == sscls.read(export)
    assert twice.read_text() == once.read_text()
    for line in json_lines(once.read_text()):
        assert [line["abstract"][a:b] for a, b in line["offsets"]] == line["sentences"]
        assert line["meta"]["source_file"] == str(export)


def real_files():
    for folder in map(literature.shared, ("exports", "structured")):
        with (folder / "expected.tsv").open(encoding="utf-8") as file:
            rows = [row for row in csv.DictReader(file, delimiter="\t") if row["format"] != "json"]
        yield from ((folder / row["file"], row) for row in rows)


@pytest.mark.slow
def test_the_counts_of_real_exports():
    found, wanted = {}, {}
    for path, row in real_files():
        counts = json.loads(invoke("data", "inspect", path, "--json").stdout)
        found[path.name] = counts["records"], counts["documents"]
        wanted[path.name] = int(row["records"]), int(row["records_with_abstract"])
    assert found == wanted


@pytest.mark.slow
def test_real_exports_against_biopython_and_rispy():
    import rispy
    from Bio import Entrez, Medline

    def squeezed(text):
        return "".join((text or "").split())

    compared = 0
    for path, row in real_files():
        if row["format"] not in ("medline", "ris", "pubmed-xml"):
            continue
        ours = sscls.read(path)
        if row["format"] == "pubmed-xml":
            with path.open("rb") as file:
                found = Entrez.read(file, validate=False)
            records = [r["MedlineCitation"] for r in found["PubmedArticle"]]
            records += [r["BookDocument"] for r in found["PubmedBookArticle"]]
            assert [d.id for d in ours] == [str(r["PMID"]) for r in records]
            continue
        with path.open(encoding="utf-8-sig") as file:
            if row["format"] == "medline":
                theirs = [(r.get("TI") or r["BTI"], r.get("AB")) for r in Medline.parse(file)]
            else:
                theirs = [
                    (
                        r.get("title") or r["primary_title"],
                        r.get("abstract", r.get("notes_abstract")),
                    )
                    for r in rispy.load(file)
                ]
        for document, (title, text) in zip(ours, [t for t in theirs if t[1]], strict=True):
            assert squeezed(document.article.title) == squeezed(title)
            same = str.__contains__ if "repeated" in path.name else str.__eq__  # rispy keeps one AB
            plain = html.unescape(re.sub("</?(?:bold|italic)>", "", text))
            assert same(squeezed(document.text), squeezed(plain))
            compared += 1
    assert compared > 1000


@pytest.mark.slow
def test_real_abstracts_lose_only_headings_and_notices():
    legal = ("opyright", "\xa9", "(c)", "(C)", "ublished", "Database", "ABSTRACT FROM", "ccess")
    for path, row in real_files():
        for document in sscls.read(path) if int(row["records_with_abstract"]) else ():
            ends = [0, *(at for pair in document.offsets for at in pair), len(document.text)]
            gaps = (document.text[a:b] for a, b in zip(ends[::2], ends[1::2], strict=True))
            lost = [g for g in gaps if len(g.split()) > 12 and not any(w in g for w in legal)]
            assert lost == []
            assert not any("All rights reserved" in s for s in document.sentences)


def test_a_doi_that_pubmed_marks_as_invalid_is_passed_over(reading):
    paper = papers(1)[0]
    own = f'<ArticleId IdType="doi">{paper.doi}</ArticleId>'
    both = "".join(
        f'<ELocationID EIdType="doi" ValidYN="{valid}">10.5555/{valid}</ELocationID>'
        for valid in "NY"
    )
    record = xml_record(paper).replace(own, "").replace("</Journal>", f"</Journal>{both}")
    assert reading(xml_of(record), "a.xml").records[0].article.doi == "10.5555/Y"


def test_an_export_keeps_subgroups_and_sentences_about_rights():
    results = ["Clots differed.", "HEPARIN: 12% had one.", "APIXABAN: 9% had one."]
    rights = ["All rights reserved to tenants by the act were listed.", "We read 80 leases."]
    abstracts = [
        f"AIM: To see. METHODS: We looked. RESULTS: {' '.join(results)} CONCLUSIONS: Both help.",
        f"{' '.join(rights)} \xa9 2020 Example Press. All rights reserved.",
    ]
    export = "".join(f"TY  - JOUR\nAB  - {text}\nER  - \n" for text in abstracts)
    first, second = json_lines(invoke("data", "convert", "-", stdin=export).stdout)
    assert (first["sentences"][2:5], first["labels"][2:5]) == (results, ["RESULTS"] * 3)
    assert second["sentences"] == rights


def test_an_exports_reader_may_be_the_first_import():
    code = "import keras_sscls.data.literature.ris"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)
