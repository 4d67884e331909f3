"""Adoption of damaged clones: a pkggen.toml that reads back, or one clear error."""

import random
import re

import pytest

from pkggen.aur.adopt import adopt
from pkggen.editing.draft import drafting
from pkggen.errors import PkggenError
from pkggen.recipe.resolve import resolve
from pkggen.sources.lock import Lock
from tests.support.aur import hand_kept

ROUNDS = 20
NOISE = [
    *"\n \t\"'`\\(){}<>|&;#=$*\0\x7f\x85\u2028é",
    *("..", "/", "::", "://", "{version}", "{verson}", "$(x)", "-p", "-d", "-R", "-C", "9" * 30),
    *("git", "git+", "#tag=", "cp", "patch", "SKIP", "pkgname", "epoch = ", "$pkgdir", ""),
]


def damaged(text, chance):
    pieces = re.split(r"([\s/=-])", text)
    for _ in range(chance.randrange(25)):
        at = chance.randrange(len(pieces))
        pieces[at : at + chance.randrange(3)] = [chance.choice(chance.choice([NOISE, pieces]))]
    return "".join(pieces)


@pytest.mark.parametrize("release", ["2.3.0", "2.13.0", "2.20.0"])
def test_a_damaged_clone_is_adopted_or_refused(tmp_path, release):
    clone = hand_kept(tmp_path, release)
    texts = {path: path.read_text() for path in (clone / "PKGBUILD", clone / ".SRCINFO")}
    chance, adopted = random.Random(release), 0
    for _ in range(ROUNDS):
        for path, text in texts.items():
            path.write_text(damaged(text, chance))
        with drafting(clone, Lock(1)) as draft:
            try:
                adoption = adopt(draft, "tensorflow-rocm")
            except PkggenError as error:
                # It may not blame a file that the maintainer has never seen.
                assert "pkggen.toml" not in error.message  # noqa: PT017
                continue
            if adoption and "does not know" not in str(adoption.report):
                assert resolve(adoption.workspace, "tensorflow-rocm").packages
                adopted += 1
    assert adopted > ROUNDS // 3
