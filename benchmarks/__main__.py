"""Print one Markdown table of ratios, all from this run."""

import compileall
import sys
import tempfile
from pathlib import Path

from benchmarks.jobs import JOBS
from tests.support.cli import ROOT


def ratio(value):
    return f"1/{1 / value:.3g}" if value < 0.8 else f"{value:.3g}"


rounds, *wanted = sys.argv[1:] or ["5"]
compileall.compile_dir(ROOT / "pkggen", quiet=1)  # as pip does when it installs
print("| job | pkggen | peer | its figure | ratio | bar | |\n" + "| --- " * 7 + "|")
for job in JOBS:
    if wanted and job.__name__ not in wanted:
        continue
    with tempfile.TemporaryDirectory() as folder:
        for row in job(Path(folder), int(rounds)):
            found = row.ours / row.theirs
            cells = [
                row.job,
                f"{row.ours:.3g} {row.unit}",
                row.peer,
                f"{row.theirs:.3g} {row.unit}",
            ]
            if row.at_most is None:
                cells += [ratio(found), "", ""]
            else:
                verdict = "met" if found <= row.at_most else "MISSED"
                cells += [ratio(found), ratio(row.at_most), verdict]
            print(f"| {' | '.join(cells)} |", flush=True)
