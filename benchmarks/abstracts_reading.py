"""How fast `data convert` reads and splits exports, and how its memory grows with them.

python benchmarks/abstracts_reading.py FILE... [--abstracts 5000]

Each FILE is repeated to hold that many abstracts, and ten times as many. The baseline is the usual
library for its format with nupunkt, which finds no headings or notices and writes nothing.
"""

import argparse
import gzip
import math
import re
import sys
import tempfile
from pathlib import Path

from timing import SSCLS, measure

from keras_sscls.data import readers

_OPEN = "open(sys.argv[1], encoding='utf-8-sig', newline=None)"
BASELINES = {
    "pubmed-xml": "from lxml import etree\n"
    "def each():\n"
    "    for _, e in etree.iterparse(sys.argv[1], tag=('PubmedArticle', 'PubmedBookArticle')):\n"
    "        yield ' '.join(t for a in e.iter('AbstractText') for t in a.itertext()); e.clear()\n"
    "texts = each()",
    "medline": f"from Bio import Medline; texts = (r.get('AB') for r in Medline.parse({_OPEN}))",
    "ris": f"import rispy; texts = (r.get('abstract') for r in rispy.load({_OPEN}))",
    "csv": f"import csv; rows = csv.DictReader({_OPEN})\n"
    "texts = (r.get('abstract') or r.get('Abstract') for r in rows)",
}
_SPLIT = "for text in filter(None, texts): list(splitter.spans(text))"


def repeat(path: Path, kind: str, times: int, out: Path) -> Path:
    content = path.read_bytes()
    content = gzip.decompress(content) if path.suffix == ".gz" else content
    start, end = 0, len(content)
    if kind == "pubmed-xml":
        first = re.search(rb"<Pubmed(Book)?Article>", content)
        start, end = first.start() if first else 0, content.rindex(b"</PubmedArticleSet>")
    elif kind == "csv":
        start = content.index(b"\n") + 1
    body = content[start:end].removeprefix(b"\xef\xbb\xbf") + b"\n"
    with out.open("wb") as file:
        file.writelines([content[:start], *[body] * times, content[end:]])
    return out


def compare(path: Path, wanted: int, folder: Path) -> None:
    corpus = readers.read(path, readers.ReadOptions())
    times = math.ceil(wanted / len(corpus.documents))
    name, count = path.name.removesuffix(".gz"), times * len(corpus.documents)
    convert = (SSCLS, "data", "convert")
    small = measure(*convert, repeat(path, corpus.format, times, folder / name))
    large_file = repeat(path, corpus.format, 10 * times, folder / name)
    large, stated = measure(*convert, large_file), measure(*convert, large_file, "--encoding=utf-8")
    line = (
        f"{path.name} ({corpus.format}), {10 * count:,} abstracts in "
        f"{large_file.stat().st_size / 1e6:.0f} MB: {10 * count / large.seconds:,.0f} a second; "
        f"memory {small.memory:.2f} GB on a tenth, {large.memory:.2f} on all, "
        f"{stated.memory:.2f} with --encoding"
    )
    if reader := BASELINES.get(corpus.format):
        code = f"import sys, nupunkt; splitter = nupunkt.load('default')\n{reader}\n{_SPLIT}"
        baseline = measure(sys.executable, "-c", code, large_file)
        line += f"; {large.seconds / baseline.seconds:.2f} times the baseline's time"
    print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--abstracts", type=int, default=5000, help="The smaller input's.")
    given = parser.parse_args()
    for path in given.files:
        with tempfile.TemporaryDirectory() as folder:
            compare(path, given.abstracts, Path(folder))


if __name__ == "__main__":
    main()
