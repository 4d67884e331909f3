"""Try the reader on a folder of other people's PKGBUILDs.

Usage: scripts/try-pkgbuilds check FOLDER
       scripts/try-pkgbuilds fields|srcinfo FOLDER
       scripts/try-pkgbuilds mutate FOLDER [MUTANTS-OF-EACH [SEED]]
       scripts/try-pkgbuilds lint FOLDER [MUTANTS [SEED]]

`check` prints every finding. Among them is each field that is not as the .SRCINFO says.
`fields` prints each field that is read as known, and to which real bash gives another value.
`srcinfo` prints each .SRCINFO that is current, and that `render` would write differently.
`mutate` prints each mutant that `diff` calls alike, though real bash runs it differently.
`lint` prints each file on which `check` and real makepkg 7.1 disagree. It takes one fault for each
of makepkg's rules, and then mutants of the tests' own two files, so it reads nothing in FOLDER.
Only that downloads anything. `fields` and `mutate` run the files, in a sandbox with no programs.
"""

import difflib
import random
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from pkggen.aur.checking import check_file
from pkggen.bash.values import is_literal
from pkggen.checks.readers.packages import Repositories
from pkggen.checks.run import Checker
from pkggen.errors import PkggenError
from pkggen.pkgbuild.handwritten import open_handwritten
from pkggen.pkgbuild.printing import srcinfo_of
from pkggen.pkgbuild.stale import stale
from pkggen.recipe.workspace import Workspace
from pkggen.sources.network import Network
from tests.support import mutations, refusals


def check(files, scratch):
    network, workspace = Network(scratch / "cache", offline=True), Workspace(scratch)
    repositories, counts, start = Repositories(scratch, network), Counter(), time.perf_counter()
    for file in files:
        try:
            report = check_file(file, str(file), workspace, Checker(network, repositories))
        except PkggenError as error:
            counts["refused"] += 1
            print(f"refused: {error.message}")
            continue
        except Exception:
            counts["tracebacks"] += 1
            print(f"traceback: {file}\n{traceback.format_exc()}")
            continue
        counts["with a .SRCINFO"] += file.with_name(".SRCINFO").is_file()
        for finding in report.findings:
            counts[f"{finding.severity}[{finding.check}]"] += 1
            message = finding.message.replace("\n", "; ")
            print(f"{finding.severity}[{finding.check}]: {finding.origin}: {message}")
    counts["files a second"] = round(len(files) / (time.perf_counter() - start))
    return counts


def fields(files, scratch):
    counts = Counter()
    for file in files:
        text = file.read_text(errors="replace")
        pkgbuild = mutations.reading(text, file.parent).pkgbuild
        real = mutations.declared(text, scratch)
        if not pkgbuild.is_complete:
            counts["not read whole"] += 1
            continue
        for key in filter(mutations.is_logged, {**real, **pkgbuild.written.base}):
            values = pkgbuild.written.base.get(key, ())
            if not is_literal(*values):
                counts["computed fields"] += 1
            elif list(values) == real.get(key, []):
                counts["equal fields"] += 1
            else:
                counts["missed"] += 1
                print(f"missed: {file}: {key} is {real.get(key)}, and was read as {values}")
    return counts


def srcinfo(files, scratch):
    counts = Counter()
    for file in (file for file in files if file.with_name(".SRCINFO").is_file()):
        try:
            handwritten = open_handwritten(file, str(file))
            ours = srcinfo_of(handwritten).decode(errors="replace")
        except PkggenError:
            counts["refused"] += 1
            continue
        theirs = file.with_name(".SRCINFO").read_text(errors="replace")
        if ours.strip() == theirs.strip():
            counts["the same"] += 1
        elif stale(handwritten.pkgbuild, handwritten.stated):
            counts["stale"] += 1
        else:
            counts["different"] += 1
            lines = difflib.unified_diff(theirs.split("\n"), ours.split("\n"), n=0, lineterm="")
            print(f"different: {file}: {[line for line in lines if line[1:2] not in '-+@']}")
    return counts


def mutate(files, scratch, each="5", seed="0"):
    counts = Counter()
    for file in files:
        text = file.read_text(errors="replace")
        chance = random.Random(f"{seed} {file.parent.name}")
        try:
            old = mutations.reading(text, file.parent)
            for _ in range(int(each) if text.strip() else 0):
                mutant = mutations.mutant(text, chance)
                outcome = _judged(old, text, mutant, file, scratch)
                counts[outcome] += 1
                if outcome == "missed":
                    print(f"missed: {file}, {mutant.what}", flush=True)
        except PkggenError:
            counts["refused"] += 1
    return counts


def lint(_files, scratch, count="300", seed="0"):
    counts, chance = Counter(), random.Random(seed)
    texts = [f"{refusals.SOUND[0]}{lines}\n" for lines in refusals.FAULTY]
    texts += [refusals.mutant(chance.choice(refusals.SOUND), chance) for _ in range(int(count))]
    for text in texts:
        is_refused = refusals.is_refused_by_makepkg(text, scratch / "lint")
        if is_refused == refusals.is_refused_by_check(text, scratch / "lint"):
            counts["refused by both" if is_refused else "taken by both"] += 1
        else:
            counts["missed"] += 1
            print(f"missed: makepkg {'refuses' if is_refused else 'takes'} {text!r}", flush=True)
    return counts


def _judged(old, text, mutant, file, scratch):
    if mutant.text == text:
        return "unchanged"
    try:
        if not mutations.is_called_alike(old, mutant.text, file.parent):
            return "shown"
    except PkggenError:
        return "refused"
    except Exception:
        print(f"traceback: {file}, {mutant.what}\n{traceback.format_exc()}", flush=True)
        return "tracebacks"
    before, after = mutations.behaviour(text, scratch), mutations.behaviour(mutant.text, scratch)
    if before is None:
        return "endless"
    if before == after:
        return "alike"
    # Commands that run side by side, as in <( ), come in any order.
    reruns = (mutations.behaviour(text, scratch) for _ in range(20))
    return "missed" if all(each == before for each in reruns) else "unsteady"


if __name__ == "__main__":
    job, folder, *options = sys.argv[1:]
    found = sorted(path for path in Path(folder).rglob("PKGBUILD") if path.is_file())
    with tempfile.TemporaryDirectory() as temporary:
        jobs = {each.__name__: each for each in (check, fields, srcinfo, mutate, lint)}
        totals = jobs[job](found, Path(temporary), *options)
    print(f"{len(found)} files: " + ", ".join(f"{n} {name}" for name, n in sorted(totals.items())))
    sys.exit(bool(totals["tracebacks"] or totals["missed"]))
