"""An article's PMID, DOI and year, from the forms in which databases write them."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

_PMID = re.compile(
    r"(?i)\s*(?:(?:PMID|MEDLINE|PubMed(?: ID)?)[: ]+)?0*([1-9]\d{0,8})(?:\.0)?(?:\s*|[ ,].*)"
)
_LINKED_PMID = re.compile(
    r"(?i)(?:nlm[.-]nih[.-]gov[^/\s]*/(?:(?:pubmed/?)?\?term=|pubmed/|entrez/\S*list_uids=)?|\bid=(?:info:)?pmid[:/]"
    r"|europepmc\.org/(?:abstract|article)/med/|\bPMID:? ?)([1-9]\d{0,8})\b(?![.-]\d)"
)
_DOI = r"10\.\d{4,9}(?:\.\d+)*(?:/|%2[fF])"
_OWN_DOI = re.compile(rf"(?i)\s*(?:doi:? ?|(?:https?://)?\S*?doi[.-]org[^/\s]*/)?({_DOI}\S+)")
_LINKED_DOI = re.compile(rf"(?i)(?:doi[.-]org[^/\s]*/|\bid=(?:info:)?doi[:/])({_DOI}[^\s&]+)")
_YEAR = re.compile(r"(?<!\d)(1[6-9]\d\d|20\d\d)(?:[01]\d[0-3]\d)?(?!\d)")


def pmid(fields: Iterable[str], links: Iterable[str] = ()) -> str | None:
    """`fields` hold a PMID or nothing of use; `links` may name one among other things."""
    found = next(filter(None, map(_PMID.fullmatch, fields)), None)
    found = found or next(filter(None, map(_LINKED_PMID.search, links)), None)
    return found[1] if found else None


def doi(fields: Iterable[str], links: Iterable[str] = ()) -> str | None:
    found = next(filter(None, map(_OWN_DOI.match, fields)), None)
    found = found or next(filter(None, map(_LINKED_DOI.search, links)), None)
    return unquote(found[1]).rstrip(".,;") if found else None


def year(dates: Iterable[str]) -> int | None:
    found = next(filter(None, map(_YEAR.search, dates)), None)
    return int(found[1]) if found else None
