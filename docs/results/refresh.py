"""Put the output of `sscls reproduce` into the manual, from the records in `reproduce/`.

python docs/results/refresh.py

It trains nothing. Each block between `<!-- reproduce NAME -->` and `<!-- end -->` is replaced.
"""

import contextlib
import re
from pathlib import Path

from keras_sscls.experiments import experiment, grid, writing
from keras_sscls.experiments.records import Records

RESULTS = Path(__file__).resolve().parent
BLOCK = re.compile(r"(<!-- reproduce (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def refreshed(page: Path) -> str:
    """The page with its blocks made anew, from the folder `reproduce` beside it."""
    text, out = page.read_text(encoding="utf-8"), Path("reproduce")
    with contextlib.chdir(page.parent):  # the pictures' links are relative
        records = Records(out / "records")

        def block(found: re.Match[str]) -> str:
            markdown = writing.write(grid.lay_out(experiment.read(found[2]), records, {}), out)
            return f"{found[1]}{markdown}{found[3]}"

        return BLOCK.sub(block, text)


if __name__ == "__main__":
    for path in RESULTS.glob("*.md"):
        path.write_text(refreshed(path), encoding="utf-8")
