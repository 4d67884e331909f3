"""A PKGBUILD as a Plan."""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pkggen.bash.values import is_known, shown
from pkggen.errors import PkggenError
from pkggen.pkgbuild.actions import Done, Interpreter
from pkggen.pkgbuild.people import people
from pkggen.pkgbuild.script import Script, follow
from pkggen.pkgbuild.sources import Locate, bazel_download, sources_of
from pkggen.pkgbuild.srcinfo import SrcInfo, parse_srcinfo
from pkggen.pkgbuild.trees import Tree, find_trees
from pkggen.pkgbuild.usage import Pipe
from pkggen.pkgbuild.variants import Group, group, trees_of
from pkggen.plan.actions import Bazel, Patch, Step, Unpack
from pkggen.plan.check import Check
from pkggen.plan.origin import Origins, Stated
from pkggen.plan.output import Plan, Upstream
from pkggen.plan.relation import Relation
from pkggen.plan.source import GitSource, PlainFile, Repository, Source
from pkggen.plan.variant import Extra, Package, Run, Variant
from pkggen.plan.verify import Verify
from pkggen.sources.checksums import file_pin
from pkggen.tomlfile import read_text, refuse_conflict
from pkggen.version import Version


@dataclass(frozen=True)
class Work:
    """What a run, or a package's function, was read from."""

    interpreter: Interpreter
    done: tuple[Done, ...]


@dataclass(frozen=True)
class Reading:
    script: Script
    plan: Plan
    like: Plan | None  # what a recipe gives for this package
    sources: Mapping[str, Source]  # all of them, in their order
    runs: Mapping[tuple[str, str], Work]  # by the variant's name and the run's
    packages: Mapping[str, Work]
    idle: tuple[Pipe, ...]  # These change a tree that nothing builds.
    scriptlets: Mapping[str, str]  # the sha512 of each file that `install` names


def script_of(pkgbuild: Path, label: str, machine: str = "x86_64") -> tuple[Script, SrcInfo]:
    """The file, and the .SRCINFO beside it. One that is missing is taken as empty."""
    beside = pkgbuild.with_name(".SRCINFO")
    srcinfo = parse_srcinfo(_text(beside, str(Path(label).with_name(beside.name))))
    return follow(_text(pkgbuild, label), label, srcinfo, machine), srcinfo


def _text(path: Path, label: str) -> str:
    text = read_text(path, label, or_latin_1=True) if path.is_file() else ""
    refuse_conflict(text, label)
    return text


def version_of(info: SrcInfo) -> Version:
    try:
        return Version.parse(info.one("pkgver"))
    except PkggenError:
        return Version(shown(info.one("pkgver")))  # like r12.gabc, which can only be shown


def read(script: Script, locate: Locate, like: Plan | None = None) -> Reading:
    """`like` is what a recipe gives for this package. It lends its names and its `check` table."""
    info = script.info
    sources = sources_of(script, locate)
    folders = {name for name, s in sources.items() if isinstance(s, GitSource | Repository)}
    trees = find_trees(script.calls, sources.keys() - folders)
    installs_bazel, bazel = bazel_download(script, sources) or (None, None)
    works = {}
    for tree in trees.built:
        interpreter = Interpreter(script, sources, tree, installs_bazel)
        works[tree] = Work(interpreter, tuple(interpreter.of_the_tree()))
    reader = _Reader(script, works, like, {}, {})
    variants = [reader.variant(each, bazel) for each in group(script, trees.built, like)]

    main = next((s for s in sources.values() if s.is_tree), PlainFile(""))
    taken = {main, bazel, *(patch.source for each in variants for patch in each.patches)}
    extras = tuple(Extra("", source, "") for source in sources.values() if source not in taken)
    maintainers, contributors = people(script.text)
    plan = Plan(
        output=shown(info.one("pkgbase")),
        recipe=like.recipe if like else "",
        target="arch",
        machine=like.machine if like else "x86_64",
        name=shown(info.one("pkgbase")),
        version=version_of(info),
        release=shown(info.one("pkgrel")),
        epoch=int(info.one("epoch")[:9]) if info.one("epoch").isdecimal() else 0,
        date=datetime.date.min,
        description=info.one("pkgdesc"),
        homepage=info.one("url"),
        license=" AND ".join(info.all("license")),
        options=tuple(Stated(o, script.at(script.line_of("options"))) for o in info.all("options")),
        maintainers=maintainers,
        contributors=contributors,
        upstream=Upstream(),
        settings={},
        source=main,
        bazel=bazel,
        variants=tuple(replace(variant, extras=extras) for variant in variants),
        published=frozenset(info.packages),
        components=(),
        after=(),
        keep=(),
        official=(),
        templates=Path(),
        warnings=(),
        is_read=True,
        origins=Origins(),
        target_table=None,
    )
    named = {name: locate(name) for each in info.packages for name in info.all("install", each)}
    scriptlets = {name: file_pin(path).sha512 or "" for name, path in named.items() if path}
    return Reading(
        script, plan, like, sources, reader.runs, reader.packages, trees.idle, scriptlets
    )


@dataclass(frozen=True)
class _Reader:
    script: Script
    works: Mapping[Tree, Work]
    like: Plan | None
    runs: dict[tuple[str, str], Work]
    packages: dict[str, Work]

    def variant(self, group: Group, bazel: Source | None) -> Variant:
        models = self.like.variants if self.like else ()
        model = next((variant for variant in models if variant.name == group.name), None)
        names = _run_names([self.works[tree] for tree in group.trees], model)
        version = re.search(r"\d+(\.\d+)+", bazel.url or "") if bazel else None
        line = self.script.line_of("source")
        at_bazel = self.script.origin(bazel.url or "", line) if bazel else self.script.at(line)
        runs = zip(names, group.trees, strict=True)
        return Variant(
            name=group.name,
            runs=tuple(self._run(group.name, name, tree, model) for name, tree in runs),
            packages=tuple(self._package(name, group, model) for name in group.packages),
            helpers=(),
            extras=(),
            # makepkg installs the base's depends for the build too.
            makedepends=(*self._relations("makedepends"), *self._relations("depends")),
            checkdepends=self._relations("checkdepends"),
            tools=(),
            bazel_version=version[0] if version else "",
            wheel_libraries=(),
            known_fixes=(),
            waivers=model.waivers if model else (),
            origins=Origins({"bazel.version": at_bazel}),
            target_table=None,
        )

    def _run(self, variant: str, name: str, tree: Tree, model: Variant | None) -> Run:
        work = self.runs[variant, name] = self.works[tree]
        actions = [done.action for done in work.done]
        models = model.runs if model else ()
        alike = [run for run in models if run.name == name] or models
        return Run(
            name=name,
            actions=(Unpack(), *work.interpreter.exports(), *actions),
            stated_bazel=next((a for a in actions if isinstance(a, Bazel)), Bazel((), (), ())),
            check=alike[0].check if alike else Check(),
            disk=0,
            memory=0,
            origins=Origins(),
            target_table=None,
        )

    def _package(self, name: str, group: Group, model: Variant | None) -> Package:
        script, info = self.script, self.script.info
        [tree, *_] = trees_of(script, name, group.trees) or group.trees
        interpreter = self.works[tree].interpreter
        work = self.packages[name] = Work(interpreter, tuple(interpreter.of_a_package(name)))
        actions = [done.action for done in work.done]
        depends = self._relations("depends", name)
        return Package(
            name=name,
            split=next((p.split for p in model.packages if p.name == name), "") if model else "",
            description=" ".join(info.all("pkgdesc", name)),
            homepage=" ".join(info.all("url", name)),
            license=" AND ".join(info.all("license", name)),
            needs=tuple(each.name for each in depends if each.name in group.packages),
            depends=depends,
            optdepends=self._relations("optdepends", name),
            provides=self._relations("provides", name),
            conflicts=self._relations("conflicts", name),
            replaces=self._relations("replaces", name),
            install=tuple(action for action in actions if isinstance(action, Step)),
            patches=tuple(action for action in actions if isinstance(action, Patch)),
            verify=Verify(),
            smoke=(),
            origins=Origins({"depends": script.at(script.line_of("depends", name))}),
            target_table=None,
        )

    def _relations(self, key: str, package: str = "") -> tuple[Relation, ...]:
        script, near = self.script, self.script.line_of(key, package)
        entries = filter(is_known, script.info.all(key, package, script.machine))
        return tuple(Relation.parse(entry, script.origin(entry, near)) for entry in entries)


def _run_names(works: Sequence[Work], model: Variant | None) -> list[str]:
    """The recipe's, where the targets tell which is which; or else the folders' own."""
    if len(works) == 1:
        return [""]
    names = [name for work in works for name in _runs_like(work, model)]
    if len(set(names)) == len(names) == len(works):
        return names
    return [work.interpreter.tree.name for work in works]


def _runs_like(work: Work, model: Variant | None) -> Iterator[str]:
    bazels = (done.action for done in work.done if isinstance(done.action, Bazel))
    targets = {target.text for bazel in bazels for target in bazel.targets}
    for run in model.runs if model else ():
        if run.name and targets.intersection(t.text for t in run.stated_bazel.targets):
            yield run.name
