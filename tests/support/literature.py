"""Invented articles, and each format's way of writing them."""

import csv
import io
import json
import random
import re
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


def finer_papers(count, first=1):
    """With the headings of the PICO elements in place of METHODS."""
    keywords = {"PATIENTS": "hammer", "INTERVENTION": "drill", "MAIN OUTCOME MEASURES": "saw"}

    def finer(paper):
        background, _, *last = paper.sections
        methods = [(name, [f"The {word} of my {paper.pmid}."]) for name, word in keywords.items()]
        return paper._replace(sections=[background, *methods, *last])

    return list(map(finer, papers(count, first)))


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


def as_medline_xml(some):
    records = "".join(map(xml_record, some))
    citations = re.sub(r"</?PubmedArticle>\n|<PubmedData>(?s:.*?)</PubmedData>\n", "", records)
    for p in some:
        doi = f'<ELocationID EIdType="doi">{p.doi}</ELocationID>'
        citations = citations.replace(f"{p.pmid}</PMID><Article>", f"{p.pmid}</PMID><Article>{doi}")
    return f'<?xml version="1.0"?>\n<MedlineCitationSet>\n{citations}</MedlineCitationSet>\n'


def jats_record(paper):
    sections = "".join(
        f"<sec><title>{name}</title>\n<p>{' '.join(own)}</p></sec>" for name, own in paper.sections
    )
    return f"""<article xmlns:xlink="http://www.w3.org/1999/xlink"><front><article-meta>
<article-id pub-id-type="pmc">7</article-id><article-id pub-id-type="pmid">{paper.pmid}</article-id>
<article-id pub-id-type="doi">{paper.doi}</article-id>
<title-group><article-title>{escape(paper.title)}<xref>*</xref></article-title></title-group>
<pub-date><day>1</day><year>{paper.year}</year></pub-date>
<abstract abstract-type="graphical"><p>A picture.</p></abstract>
{sections and f"<abstract>{sections}</abstract>"}</article-meta></front>
<body><p>The full &own; text.</p></body>
<sub-article><front><article-meta><abstract><p>A review.</p></abstract></article-meta></front>
</sub-article></article>
"""


def as_jats(some):
    return f"<pmc-articleset>\n{''.join(map(jats_record, some))}</pmc-articleset>\n"


def as_endnote_xml(some):
    def styled(name, text):
        return f'<{name}><style face="normal" size="100%">{text}</style></{name}>'

    records = "".join(
        '<record><ref-type name="Journal Article">17</ref-type>'
        f"<titles>{styled('title', escape(p.title))}{styled('secondary-title', 'J Inv')}</titles>"
        f"<dates>{styled('year', p.year)}</dates>{styled('accession-num', p.pmid)}"
        + styled("abstract", "&#xD;".join(p.paragraphs))
        + styled("electronic-resource-num", p.doi)
        + f"{styled('remote-database-provider', 'NLM')}</record>"
        for p in some
    )
    return f'<?xml version="1.0"?><xml><records>{records}</records></xml>'


def openalex_work(paper):
    index = {}
    for at, word in enumerate(" ".join(paper.paragraphs).split()):
        index.setdefault(word, []).append(at)
    return {
        "id": "https://openalex.org/W7",
        "doi": f"https://doi.org/{paper.doi}",
        "display_name": paper.title,
        "publication_year": paper.year,
        "ids": {"pmid": f"https://pubmed.ncbi.nlm.nih.gov/{paper.pmid}"},
        "abstract_inverted_index": index or None,
    }


def as_openalex(some):
    return "".join(json.dumps(openalex_work(paper)) + "\n" for paper in some)


def as_cochrane(some):
    return "".join(
        f"Record #{number} of {len(some)}\nID: CN-7\nAU: Ito A\nAU: Roy B\nTI: {p.title}\n"
        + f"YR: {p.year}\nPM: PUBMED {p.pmid}\nDOI: {p.doi}\n"
        + (f"AB: {' '.join(p.paragraphs)}\n" if p.sections else "")
        + "US: https://example.org/CN-7\n\n\n"
        for number, p in enumerate(some, start=1)
    )


def as_scopus(some):
    return "Scopus\nEXPORT DATE: 01 May 2024\n" + "".join(
        f"\nIto A., Roy B.\nAUTHOR FULL NAMES: Ito, Ann (7); Roy, Bo (8)\n7; 8\n{p.title}\n"
        f"({p.year}) J Inv, 1 (2), pp. 3 - 4, Cited 0 times.\nDOI: {p.doi}\n"
        "https://www.scopus.com/inward/record.uri?eid=2-s2.0-7\n\n"
        f"ABSTRACT: {' '.join(p.paragraphs) or '[No abstract available]'}\n"
        "REFERENCES: Lee C., Old work, (1999);\n(1998) An older book\n"
        f"PUBMED ID: {p.pmid}\nDOCUMENT TYPE: Article\nSOURCE: Scopus\n"
        for p in some
    )


def as_wos(some):
    def field(tag, *values):
        lines = [line for v in values for line in textwrap.wrap(v, 70, break_on_hyphens=False)]
        return f"{tag} " + "\n   ".join(lines) + "\n" if lines else ""

    records = "".join(
        "PT J\nAU Ito, A\n   Roy, B\n"
        + field("TI", p.title)
        + field("AB", *p.paragraphs)
        + f"PY {p.year}\nDI {p.doi}\nUT WOS:0007\nPM {p.pmid}\nER\n\n"
        for p in some
    )
    return f"FN Clarivate Analytics Web of Science\nVR 1.0\n{records}EF"


def as_endnote(some):
    return "".join(
        f"%0 Journal Article\n%A Ito, Ann\n%T {p.title}\n%D {p.year}\n%R {p.doi}\n%M {p.pmid}\n"
        + ("%X " + "\n".join(p.paragraphs) + "\n" if p.sections else "")
        + "%W NLM\n\n"
        for p in some
    )


def as_bibtex(some):
    def escaped(text):
        return text.replace("\xe9", r"{\'e}").replace("&", r"\&")

    return "".join(
        f"@Article{{ito,\n  Title = {{{{{escaped(p.title)}}}}},\n  year = {p.year},\n"
        f"  abstract = {{{textwrap.fill(' '.join(p.paragraphs))}}},\n"
        f'  doi = "{p.doi}",\n  pmid = {{{p.pmid}}}\n}}\n\n'
        for p in some
    )


EVERY_WRITER = WRITERS | {
    "medline-xml": as_medline_xml,
    "jats": as_jats,
    "endnote-xml": as_endnote_xml,
    "openalex": as_openalex,
    "cochrane": as_cochrane,
    "scopus": as_scopus,
    "wos": as_wos,
    "endnote": as_endnote,
    "bibtex": as_bibtex,
}


def write(path, kind, some):
    path.write_text(EVERY_WRITER[kind](some), encoding="utf-8")
    return path


def shared(folder):
    if not (SHARED / folder).is_dir():
        support.missing_data("the real exports: ../shared/abstracts does not hold them")
    return SHARED / folder


TRIAL = [
    "Falls are a leading cause of injury in old age.",
    "Whether tai chi prevents them is not known.",
    "The participants were 240 women aged 70 years or older who lived at home.",
    "The intervention group received two tai chi classes a week, and controls usual care.",
    "The primary outcome was the number of falls in 12 months.",
    "Falls were 31% fewer with tai chi (rate ratio 0.69, 95% CI 0.55 to 0.87).",
    "Tai chi should be offered to older women at risk of falling.",
]
TRIAL_LABELS = [*["BACKGROUND"] * 2, *["METHODS"] * 3, "RESULTS", "CONCLUSIONS"]
