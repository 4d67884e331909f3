"""`check` refuses a PKGBUILD exactly when real makepkg 7.1 does."""

import random

import pytest

from tests.support.checking import check_tiny, write_files, write_recipe
from tests.support.cli import pkggen
from tests.support.refusals import FAULTY, SOUND, is_refused_by_check, is_refused_by_makepkg, mutant
from tests.support.tools import run_makepkg
from tests.support.written import check_written, written

SOUND_LINES = """\
options_x86_64=(!strip anything)
depends=('a>=1:2-3.1' 'libz.so=' b@c+d) optdepends=('a>=1: b: c' d) replaces=('any thing')
provides=(a=1:2-3) conflicts=('a<2') epoch=
depends_i686=unused
declare -a groups=one
[[ $CARCH == i686 ]] && depends+=(e)
package() {
  local arch=x86 pkgver=2
  true && source=x
  for each in a b; do optdepends+=("c$each"); done
  arch=(any)
  cat <<END
url=(at the margin)
END
}
"""


@pytest.mark.parametrize("lines", FAULTY)
def test_each_rule_gives_an_error(tmp_path, lines):
    assert is_refused_by_check(f"{SOUND[0]}{lines}\n", tmp_path)


def test_what_only_looks_wrong_passes(tmp_path):
    assert not is_refused_by_makepkg(SOUND[0] + SOUND_LINES, tmp_path)
    assert not is_refused_by_check(SOUND[0] + SOUND_LINES, tmp_path)


# makepkg takes most of a second for each. `scripts/try-pkgbuilds lint` tries every rule, and more.
@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_a_mutant_is_refused_by_both_or_by_neither(tmp_path, seed):
    chance = random.Random(seed)
    text = mutant(chance.choice(SOUND), chance)
    assert is_refused_by_check(text, tmp_path) == is_refused_by_makepkg(text, tmp_path), text


def test_a_message_names_the_line_and_the_fix(tmp_path):
    [finding] = check_written(written(tmp_path, "\nprovides=(a\n  'b>=1')\n")).findings
    assert finding["origin"].endswith("PKGBUILD, line 9")
    assert finding["message"].startswith('provides: "b>=1" has < or >')
    assert finding["fix"] == "write it like name or name=1.2"


def test_xdata_is_a_warning_where_releases_of_makepkg_differ(tmp_path):
    found = check_written(written(tmp_path, "xdata=(a=b)\n"))
    assert found.brief == [("warning", "makepkg", "xdata")]


def test_an_option_that_this_machine_adds_to_makepkg(tmp_path, monkeypatch):
    write_files(tmp_path / "library", {"tidy/pe.sh": "packaging_options+=('pestrip')\n"})
    clone = written(tmp_path / "clone", "options=(!pestrip)\n")
    assert check_written(clone).brief == [("error", "makepkg", "options")]
    monkeypatch.setenv("MAKEPKG_LIBRARY", str(tmp_path / "library"))
    assert check_written(clone).findings == []


@pytest.mark.parametrize("key", ["sha256sums_aarch64", "b2sums_aarch64"])
@pytest.mark.parametrize("placeholder", ["TODO", "0" * 64])
def test_another_machines_sum_is_a_placeholder(tmp_path, key, placeholder):
    body = f"arch+=(aarch64)\nsource_aarch64=(https://example.org/a)\n{key}=({placeholder})\n"
    assert check_written(written(tmp_path, body)).brief == [("error", "source", key)]


def test_another_machines_source_is_held_to_its_sum(tmp_path):
    body = f"arch+=(aarch64)\nsource_aarch64=(a)\nsha256sums_aarch64=({'1' * 64})\n"
    found = check_written(write_files(written(tmp_path, body), {"a": "other"}))
    assert found.about("a").startswith("on aarch64: a does not match")


def test_two_downloads_under_one_name(tmp_path):
    body = "source+=(https://example.org/{a,b}/v1)\nsha256sums+=(SKIP SKIP)\n"
    assert check_written(written(tmp_path, body)).brief == [("error", "source", "v1")]


def test_a_recipe_with_such_steps_still_renders_what_makepkg_takes(tmp_path):
    steps = {"a.sh": "rm -f !(keep)\n", "b.sh": "arch=x86 make\n", "c.sh": "cat <<E\n url=(a)\nE\n"}
    layer = 'steps.install = ["a.sh", "b.sh", "c.sh"]'
    write_files(write_recipe(tmp_path, layer, source='{ file = "a.tar" }'), {**steps, "a.tar": ""})
    pkggen(tmp_path, "render", "tiny")
    done = run_makepkg(tmp_path / "out/tiny", "--printsrcinfo", version=7)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("text", ["if true; then\n", "echo 'a\n", "cat <<E\n", "}\nf() {\n"])
def test_a_step_that_bash_cannot_read_is_never_rendered(tmp_path, text):
    write_recipe(tmp_path, 'steps.install = ["a.sh"]', source='{ file = "a.tar" }')
    write_files(tmp_path, {"a.sh": text, "a.tar": ""})
    assert "error: a.sh, line 1: bash cannot" in pkggen(tmp_path, "render", "tiny", status=1).stderr
    assert not (tmp_path / "out").exists()


def test_a_template_of_ones_own_is_linted(tmp_path):
    own = {"templates/PKGBUILD.j2": "pkgname=tiny\npkgver=1-2\npkgrel=1\narch=(any)\n"}
    assert check_tiny(tmp_path, {"a": ""}, "", own=own).brief == [("error", "makepkg", "pkgver")]
