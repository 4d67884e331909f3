"""What formula.rb.j2 is given. Text in these views is Ruby, and empty for a stanza to leave out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from pkggen.errors import PkggenError
from pkggen.targets.homebrew import ruby
from pkggen.targets.homebrew.bottle import bottle_lines
from pkggen.targets.homebrew.dependencies import Dependencies, dependencies_of
from pkggen.targets.homebrew.downloads import Download, Downloads, PatchBlock, Resource
from pkggen.targets.homebrew.install import Install, install_of
from pkggen.targets.homebrew.keg import Keg, class_name
from pkggen.targets.homebrew.keys import PackageKeys
from pkggen.targets.homebrew.license import license_of
from pkggen.targets.homebrew.script import script
from pkggen.targets.homebrew.smoke import TestBlock, test_block
from pkggen.targets.homebrew.variables import python_program, variables_read_by
from pkggen.targets.templating import render_template


@dataclass(frozen=True)
class Livecheck:
    url: str
    regex: str
    strategy: str


@dataclass(frozen=True, kw_only=True)
class Formula:
    class_name: str
    desc: str
    homepage: str
    source: Download
    version: str  # only where brew could not read it from the source
    license: str
    revision: int
    version_scheme: int
    livecheck: Livecheck | None
    bottle: tuple[str, ...]
    is_versioned: bool
    dependencies: Dependencies
    resources: tuple[Resource, ...]
    patches: tuple[PatchBlock, ...]
    install: Install
    has_wheel: bool
    python: str  # a bare word, like python3.13
    caveats: str  # a heredoc
    test: TestBlock | None
    steps: str  # a heredoc of bash


def formula(keg: Keg, previous: bytes, copies: Mapping[str, str]) -> str:
    values = {"formula": _view(keg, previous, Downloads(keg, copies))}
    return render_template("homebrew/formula.rb.j2", values, keg.plan.templates)


def _view(keg: Keg, previous: bytes, downloads: Downloads) -> Formula:
    plan, package, bash = keg.plan, keg.package, script(keg)
    variables = variables_read_by(bash, plan)
    return Formula(
        class_name=class_name(keg.name),
        desc=package.description and ruby.string(package.description),
        homepage=package.homepage and ruby.string(package.homepage),
        source=downloads.download(plan.source),
        version=downloads.version(),
        license=license_of(package),
        revision=_revision(keg),
        version_scheme=plan.epoch,
        livecheck=_livecheck(keg),
        bottle=bottle_lines(previous, str(plan.version), _revision(keg)),
        is_versioned=keg.is_versioned,
        dependencies=dependencies_of(keg, builds_with_python="PYTHON" in variables),
        resources=downloads.resources(),
        patches=tuple(downloads.patch(patch) for patch in keg.patches),
        install=install_of(keg, variables),
        has_wheel=keg.has_wheel,
        python=python_program(plan),
        caveats=_caveats(keg),
        test=test_block(keg),
        steps=bash and ruby.heredoc(bash, "BASH"),
    )


def _revision(keg: Keg) -> int:
    """Homebrew counts from 0, where the lock's release numbers start at 1."""
    if not keg.plan.release.isdecimal():
        raise PkggenError(
            f"{keg.plan.output}: the lock's release is {keg.plan.release}, "
            "but a formula's revision is a whole number",
            f"run `pkggen bump --rebuild {keg.plan.output}`",
        )
    return max(int(keg.plan.release) - 1, 0)


def _livecheck(keg: Keg) -> Livecheck | None:
    """It finds releases by upstream's tags. A versioned formula follows its own series."""
    upstream, source = keg.plan.upstream, keg.plan.source
    before, found, after = upstream.tag.partition("{version}")
    if not (upstream.git and found):
        return None
    series = keg.name.partition("@")[2]
    number = rf"{re.escape(series)}(?:\.\d+)*" if series else r"\d+(?:\.\d+)+"
    start = "v?" if before in ("", "v") else _literal(before)
    pattern = f"^{start}({number}){_literal(after)}$"
    repository = upstream.git.removesuffix(".git")
    # livecheck finds the repository of a GitHub archive by itself.
    on_github = repository.startswith("https://github.com/")
    is_stable = source.url == upstream.git or (
        on_github and (source.url or "").startswith(f"{repository}/")
    )
    return Livecheck(
        url=":stable" if is_stable else ruby.string(upstream.git),
        regex=f"%r{{{pattern}}}i" if "/" in pattern else f"/{pattern}/i",
        strategy="" if on_github or upstream.git.endswith(".git") else ":git",
    )


def _literal(text: str) -> str:
    return re.sub(r"[\\.^$|?*+()\[\]{}#]", r"\\\g<0>", text)


def _caveats(keg: Keg) -> str:
    texts = dict.fromkeys(package.table(PackageKeys).caveats for package in keg.plan.packages)
    joined = "\n".join(text.removesuffix("\n") for text in texts if text)
    return joined and ruby.heredoc(joined, "EOS")
