"""The AUR's rules for a commit. aurweb's own hook gave each of these answers."""

import pytest

from pkggen.aur.publish import hook
from pkggen.editing.git import LINK, SUBMODULE, Blob

SRCINFO = "pkgbase = a\n\tpkgver = 1\n\tpkgrel = 1\n\tarch = x86_64\n\tarch = aarch64\n"
SRCINFO += "{}\npkgname = a\n{}"
SMALL, LARGE = Blob(b"x"), Blob(b"x" * 500_001)


def srcinfo(base="", package=""):
    return {".SRCINFO": Blob(SRCINFO.format(base, package).encode())}


# The files beside a PKGBUILD, and whether the AUR takes them: in the last commit, and in another.
CASES = {
    "plain": ({}, True, True),
    "no PKGBUILD": ({"PKGBUILD": None}, False, False),
    "no .SRCINFO": ({".SRCINFO": None}, False, True),
    "subfolder": ({"docs/a": SMALL}, False, False),
    "submodule": ({"module": Blob(b"", SUBMODULE)}, True, True),
    "at the limit": ({"a": Blob(b"x" * 500_000)}, True, True),
    "too large": ({"a": LARGE}, False, False),
    "key": ({"keys/pgp/a.asc": SMALL}, True, True),
    "large key": ({"keys/pgp/a.asc": LARGE}, False, False),
    "binary key": ({"keys/pgp/a.gpg": SMALL}, False, False),
    "key one level up": ({"keys/a.asc": SMALL}, False, False),
    "key one level down": ({"keys/pgp/b/a.asc": SMALL}, False, False),
    "a file named keys": ({"keys": SMALL}, False, False),
    "a licence that is not 0BSD": ({"LICENSES/MIT.txt": SMALL}, True, True),
    "a licence as a link": ({"LICENSES/0BSD.txt": Blob(b"../LICENSE", LINK)}, True, True),
    "large licence": ({"LICENSES/Apache-2.0.md": LARGE}, True, True),
    "exception": ({"LICENSES/LLVM-exception.txt": SMALL}, True, True),
    "licence of its own": ({"LICENSES/LicenseRef-my own.txt": SMALL}, True, True),
    "unknown licence": ({"LICENSES/Mine.txt": SMALL}, False, False),
    "licence in lower case": ({"LICENSES/mit.txt": SMALL}, False, False),
    "two licences": ({"LICENSES/MIT OR 0BSD.txt": SMALL}, False, False),
    "licence with no ending": ({"LICENSES/MIT": SMALL}, False, False),
    "licence one level down": ({"LICENSES/a/MIT.txt": SMALL}, False, False),
    "missing source": (srcinfo("\tsource = gone"), False, True),
    "missing source of another machine": (srcinfo("\tsource_aarch64 = gone"), False, True),
    "source of no listed machine": (srcinfo("\tsource_i686 = gone"), True, True),
    "renamed local source": ({**srcinfo("\tsource = b::a"), "a": SMALL, "b": SMALL}, False, True),
    "Launchpad": (srcinfo("\tsource = bzr+lp:a"), True, True),
    "long source": (srcinfo(f"\tsource = https://example.org/{'a' * 8000}"), False, True),
    "missing install": (srcinfo("", "\tinstall = gone"), False, True),
    "missing changelog": (srcinfo("\tchangelog = gone"), False, True),
    "description at the limit": (srcinfo(f"\tpkgdesc = {'é' * 255}"), True, True),
    "long description": (srcinfo("", f"\tpkgdesc = {'a' * 256}"), False, True),
    "long url": (srcinfo(f"\turl = {'a' * 8001}"), False, True),
}


def tree_of(case):
    files = {"PKGBUILD": SMALL, **srcinfo(), **CASES[case][0]}
    return {path: blob for path, blob in files.items() if blob}


@pytest.mark.parametrize("case", CASES)
def test_it_refuses_what_the_aur_does(case):
    tree = tree_of(case)
    on_the_way = not any(hook.commit_faults(tree))
    assert (on_the_way and not any(hook.tip_faults(tree)), on_the_way) == CASES[case][1:]


def test_archs_own_list_of_licences_decides_where_there_is_one(tmp_path, monkeypatch):
    (tmp_path / "list").write_text("GPL-2.0-only\n")
    monkeypatch.setattr(hook, "SPDX_LISTS", [tmp_path / "list"])
    for name, is_refused in {"GPL-2.0-only": False, "GPL-2.0": True}.items():
        tree = {"PKGBUILD": SMALL, f"LICENSES/{name}.txt": SMALL}
        assert any(hook.commit_faults(tree)) == is_refused
