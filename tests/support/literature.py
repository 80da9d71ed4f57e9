"""Invented articles, and each format's way of writing them."""

import csv
import io
import random
import textwrap
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from tests import support

SHARED = support.ROOT.parent / "shared" / "abstracts"
WORDS = {
    "BACKGROUND": "apple pear",
    "METHODS": "hammer drill",
    "RESULTS": "horse goat",
    "CONCLUSIONS": "melon finch",
}


class Paper(NamedTuple):
    """`sections` are pairs of a heading, which may be empty, and its sentences."""

    pmid: str
    doi: str
    title: str
    year: int
    sections: list

    @property
    def sentences(self):
        return [sentence for _, own in self.sections for sentence in own]

    @property
    def paragraphs(self):
        return [(f"{name}: " if name else "") + " ".join(own) for name, own in self.sections]


def papers(count, first=1, headings=True):
    """A sentence's label is told by one word of it."""
    made = []
    for number in range(first, first + count):
        rng = random.Random(number)

        def sentence(words, rng=rng):
            fillers = " ".join(rng.choices(support.FILLERS, k=rng.randint(5, 9)))
            return f"The {fillers} {rng.choice(words.split())}."

        sections = [
            (label if headings else "", [sentence(words) for _ in range(rng.randint(1, 3))])
            for label, words in WORDS.items()
        ]
        title = f"Caf\xe9s & <falls>, part {number}"
        made.append(Paper(str(1000 + number), f"10.5555/Ab.{number}", title, 2020, sections))
    return made


def xml_record(paper):
    texts = "".join(
        f"<AbstractText{f' Label={quoteattr(name)}' if name else ''}>{escape(' '.join(own))}"
        "</AbstractText>\n"
        for name, own in paper.sections
    )
    notice = "<CopyrightInformation>The authors</CopyrightInformation>"
    return f"""<PubmedArticle>
<MedlineCitation Status="MEDLINE"><PMID Version="1">{paper.pmid}</PMID><Article>
<Journal><JournalIssue><PubDate><MedlineDate>{paper.year} Nov-Dec</MedlineDate></PubDate>
</JournalIssue></Journal><ArticleTitle>{escape(paper.title)}</ArticleTitle>
{texts and f"<Abstract>{texts}{notice}</Abstract>"}
</Article><OtherAbstract Language="fre"><AbstractText>Autre texte.</AbstractText></OtherAbstract>
<CommentsCorrectionsList><CommentsCorrections><PMID>7</PMID></CommentsCorrections>
</CommentsCorrectionsList></MedlineCitation>
<PubmedData><ArticleIdList><ArticleId IdType="doi">{paper.doi}</ArticleId></ArticleIdList>
<ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.5555/cited</ArticleId>
</ArticleIdList></Reference></ReferenceList></PubmedData>
</PubmedArticle>
"""


def xml_of(body, doctype=""):
    return f'<?xml version="1.0"?>\n{doctype}<PubmedArticleSet>\n{body}</PubmedArticleSet>\n'


def as_xml(some):
    return xml_of("".join(map(xml_record, some)))


def as_medline(some):
    def field(tag, value):
        lines = textwrap.wrap(value, 74, break_on_hyphens=False)
        return f"{tag:<4}- " + " \n      ".join(lines) + "\n" if value else ""

    return "\n".join(
        field("PMID", p.pmid)
        + f"OWN - NLM\nDP  - {p.year} Mar\n"
        + field("TI", p.title)
        + field("AB", " ".join(p.paragraphs))
        + f"AID - S0000 [pii]\nAID - {p.doi} [doi]\nSO  - J Inv. {p.year};1:1.\n"
        for p in some
    )


def as_ris(some):
    return "".join(
        f"TY  - JOUR\nT1  - {p.title}\nY1  - {p.year}/03//\nDO  - {p.doi}\nDB  - Scopus\n"
        + f"C2  - {p.pmid}\n"
        + ("AB  - " + "\n".join(p.paragraphs) + "\n" if p.sections else "")
        + "ER  - \n\n"
        for p in some
    )


def as_ovid(some):
    return "".join(
        f"<{number}>\nVN  - Ovid Technologies\nDB  - Ovid MEDLINE(R)\nTI  - {p.title}\n"
        + "".join(f"AB  - {paragraph}\n" for paragraph in p.paragraphs)
        + f"XL  - https://example.org/?T=JS&D=medl&AN={p.pmid}\n"
        + f"XL  - https://example.org/?id=doi:{p.doi.replace('/', '%2F')}&date={p.year}\n\n"
        for number, p in enumerate(some, start=1)
    )


def as_csv(some, header=("Title", "Year", "Abstract", "DOI", "PubMed ID", "label"), **dialect):
    text = io.StringIO()
    rows = (
        (p.title, p.year, " ".join(p.paragraphs) or "[No abstract available]", p.doi, p.pmid, "in")
        for p in some
    )
    csv.writer(text, lineterminator="\n", **dialect).writerows([header, *rows])
    return text.getvalue()


WRITERS = {
    "pubmed-xml": as_xml,
    "medline": as_medline,
    "ris": as_ris,
    "ovid": as_ovid,
    "csv": as_csv,
}


def write(path, kind, some):
    path.write_text(WRITERS[kind](some), encoding="utf-8")
    return path


def shared(folder):
    if not (SHARED / folder).is_dir():
        support.missing_data("the real exports: ../shared/abstracts does not hold them")
    return SHARED / folder
