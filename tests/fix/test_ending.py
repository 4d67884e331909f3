"""A patch whose range ends is tried on the new tree before it is dropped."""

import re
from urllib.parse import unquote

from tests.support import miniature
from tests.support.aur import mirror_patches
from tests.support.checking import diff
from tests.support.cli import pkggen
from tests.support.fixing import Project, numbered
from tests.support.workspace import configure, plan_of

OLD = {name: numbered(name) for name in ("needed", "merged", "rewritten")}


def changed(name):
    return OLD[name].replace(f"{name} 15\n", "fixed\n")


def project(tmp_path):
    new = {"needed": OLD["needed"], "merged": changed("merged"), "rewritten": numbered("other")}
    own = {f"{name}.patch": diff(name, OLD[name], changed(name)) for name in OLD}
    entries = ", ".join(f'{{ file = "{name}" }}' for name in own)
    layer = f'when = "<2"\npatches = [{entries}]'
    return Project.at(tmp_path, {"1.0": OLD, "2.0": new}, layer, own)


def test_each_is_said_to_be_needed_merged_or_not_known(tmp_path):
    said = project(tmp_path).run("bump", "2.0", "tiny").stderr
    assert "warning: needed.patch is dropped, though it still applies and 2.0 has not" in said
    assert "note: merged.patch is dropped, and 2.0 has merged it" in said
    assert "2.0 goes without rewritten.patch\n  it is not known whether that is right" in said


def test_the_advice_keeps_one_of_the_bundled_recipes(tmp_path):
    hosts, work = tmp_path / "hosts", configure(tmp_path / "work", 'set.bazel = "system"\n')
    for version in ("2.20.0", "2.22.1"):
        plan = plan_of(work, "tensorflow-cpu", version)
        mirror_patches(hosts, plan)
        archive = hosts / unquote(plan.source.url.removeprefix("https://"))
        miniature.archive(archive.parent, version).rename(archive)

    def bump(version, *args):
        return pkggen(work, "bump", version, "tensorflow-cpu", *args, mirror=hosts.as_uri()).stderr

    bump("2.20.0", "--repin", "--no-check")
    said = bump("2.22.1")
    assert said.count("is dropped, though it still applies") == 5
    assert "goes without tf-runtime-forward-decls.patch" in said
    advice = re.findall(r"(?m)^  (\[\[layer\]\]|when = .*|patches = .*)$", said)
    configure(work, "\n".join(['set.bazel = "system"', *advice]))
    kept = set(plan_of(work, "tensorflow-cpu", "2.22.1").patches)
    assert sorted(patch.placement.run or "" for patch in kept) == ["", "", "", "", "libs"]
