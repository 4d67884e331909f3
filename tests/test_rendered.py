"""tests/rendered holds every bundled output, so that a change to one shows as a diff.

`scripts/generate` rewrites it. Real tools judge the same outputs in the targets' own tests.
"""

from tests.support.cli import ROOT, pkggen, snapshot


def test_it_is_what_the_recipes_give(tmp_path):
    pkggen(tmp_path, "render", "--all")
    assert snapshot(tmp_path / "out") == snapshot(ROOT / "tests/rendered")
