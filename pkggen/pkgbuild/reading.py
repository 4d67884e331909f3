"""The Trace of a PKGBUILD, with what each part of it was read from."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from pkggen.bash.calls import Call
from pkggen.bash.values import PKGDIR, SRCDIR, STARTDIR, is_known, shown
from pkggen.errors import PkggenError
from pkggen.pkgbuild.fields import is_relation
from pkggen.pkgbuild.following import Pkgbuild
from pkggen.pkgbuild.operations import Interpreter, Operation
from pkggen.pkgbuild.sources import Locate, bazel_download, sources_of
from pkggen.pkgbuild.srcinfo import SrcInfo
from pkggen.pkgbuild.trees import Tree, Trees, find_trees, source_folder
from pkggen.pkgbuild.variants import Group, group, trees_of
from pkggen.plan.actions import Bazel, Edit, Patch, WheelScript
from pkggen.plan.check import Check
from pkggen.plan.origin import Origins, Stated
from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.plan.source import GitSource, Repository, Source
from pkggen.plan.variant import Variant
from pkggen.sources.checksums import file_pin
from pkggen.trace import usage
from pkggen.trace.model import Build, Input, Package, Timeline, Trace
from pkggen.version import Version

T = TypeVar("T")

RunName = tuple[str, str]  # a variant's name, and one of its runs'


@dataclass(frozen=True)
class Work:
    """What is done in one tree, or in one package's function."""

    interpreter: Interpreter
    operations: tuple[Operation, ...]

    @property
    def tree(self) -> Tree:
        return self.interpreter.tree

    def only(self, kind: type[T]) -> tuple[T, ...]:
        return tuple(each.action for each in self.operations if isinstance(each.action, kind))


@dataclass(frozen=True)
class Reading:
    pkgbuild: Pkgbuild
    trace: Trace
    like: Plan | None  # what a recipe gives for this package
    sources: Mapping[str, Source]  # all of them, in their order
    trees: Trees
    runs: Mapping[RunName, Work]
    packages: Mapping[str, Work]
    attachments: Mapping[str, str]  # the sha512 of each other file beside it that it names
    others: Mapping[str, "Reading"] = field(default_factory=dict)  # by machine, if they differ

    @property
    def builds(self) -> dict[RunName, Build]:
        return {(build.variant, build.run): build for build in self.trace.builds}

    @cached_property
    def folders_in_use(self) -> set[str]:
        """Those in which a command runs, and those above them."""
        folders = {SRCDIR, PKGDIR, STARTDIR}
        for call in self.pkgbuild.calls:
            folder = call.folder
            is_work = not (usage.changes_folder(call) or usage.is_message((call,)))
            while is_work and folder not in folders:
                folders.add(folder)
                folder = posixpath.dirname(folder)
        return folders

    @property
    def extras(self) -> list[Source]:
        """The sources other than the main one, Bazel and the patches that are applied."""
        trace = self.trace
        taken = {trace.main, trace.bazel, *(patch.source for patch in trace.patches)}
        return [source for source in self.sources.values() if source not in taken]


def version_of(info: SrcInfo) -> Version:
    try:
        return Version.parse(info.one("pkgver"))
    except PkggenError:
        return Version(shown(info.one("pkgver")))  # like r12.gabc, which can only be shown


def read(pkgbuild: Pkgbuild, locate: Locate, like: Plan | None = None) -> Reading:
    """`like` is what a recipe gives for this package. It lends its names and its `check` table."""
    sources = sources_of(pkgbuild, locate)
    trees = find_trees(pkgbuild.calls, [name for name in sources if not _is_clone(sources[name])])
    installs_bazel, bazel = bazel_download(pkgbuild, sources) or (None, None)
    works = {}
    for tree in trees.built:
        interpreter = Interpreter(pkgbuild, sources, tree, installs_bazel)
        works[tree] = Work(interpreter, tuple(interpreter.of_the_tree()))
    reader = _Reader(pkgbuild, works, bazel)
    models = {variant.name: variant for variant in like.variants} if like else {}
    builds: list[Build] = []
    for each in group(pkgbuild, trees.built, like):
        builds += reader.builds(each, models.get(each.name))
    main = next((source for source in sources.values() if source.is_tree), None)
    trace = Trace(
        name=shown(pkgbuild.info.one("pkgbase")),
        version=version_of(pkgbuild.info),
        machine=pkgbuild.machine,
        target="arch",
        recipe=like.recipe if like else "",
        inputs=_inputs(pkgbuild, sources, main, _expected_folder(pkgbuild, trees)),
        main=main,
        bazel=bazel,
        timelines=(Timeline(pkgbuild.calls, tuple(builds)),),
        lists_all_inputs=pkgbuild.is_complete and _has_known_sources(pkgbuild),
        is_complete=pkgbuild.is_complete,
    )
    attachments = _attachments(pkgbuild, sources, locate)
    return Reading(pkgbuild, trace, like, sources, trees, reader.runs, reader.packages, attachments)


def _has_known_sources(pkgbuild: Pkgbuild) -> bool:
    """Where the text computes one, the list is that of .SRCINFO, which may be stale."""
    return is_known(*pkgbuild.written.all("source", machine=pkgbuild.machine))


def _is_clone(source: Source) -> bool:
    return isinstance(source, GitSource | Repository)


def _inputs(
    pkgbuild: Pkgbuild, sources: Mapping[str, Source], main: Source | None, top: str
) -> tuple[Input, ...]:
    """makepkg clones a repository under its name, and unpacks whatever else it can."""
    noextract = set(pkgbuild.info.all("noextract"))
    sums = {each.name: each.sums for each in pkgbuild.info.sources(pkgbuild.machine)}
    inputs = []
    for name, source in sources.items():
        each = Input(source, sums[name], is_main=source is main)
        if _is_clone(source):
            inputs.append(replace(each, unpack_to=name))
        else:
            inputs.append(replace(each, unpack_to=None if name in noextract else "", top=top))
    return tuple(inputs)


def _expected_folder(pkgbuild: Pkgbuild, trees: Trees) -> str:
    """Where the PKGBUILD expects its main archive to unpack."""
    made = {copy.new for copy in trees.copies.values()}
    for tree in trees.built:
        if tree.names and tree.names[-1] not in made:
            return tree.names[-1]
    return f"{pkgbuild.info.one('pkgbase')}-{pkgbuild.info.one('pkgver')}"


def _attachments(
    pkgbuild: Pkgbuild, sources: Mapping[str, Source], locate: Locate
) -> dict[str, str]:
    info, names = pkgbuild.info, []
    for package in info.packages:
        names += [*info.all("install", package), *info.all("changelog", package)]
    for call in pkgbuild.calls:
        for folder, _, name in (call.path(word).rpartition("/") for word in call.words if word):
            if folder == STARTDIR and name != "PKGBUILD":
                names.append(name)
    paths = {name: locate(name) for name in names if name not in sources}
    return {name: file_pin(path).sha512 or "" for name, path in paths.items() if path}


@dataclass(frozen=True)
class _Reader:
    pkgbuild: Pkgbuild
    works: Mapping[Tree, Work]
    bazel: Source | None
    runs: dict[RunName, Work] = field(default_factory=dict)
    packages: dict[str, Work] = field(default_factory=dict)

    def builds(self, group: Group, model: Variant | None) -> list[Build]:
        """`model` is the recipe's variant of that name."""
        packages = tuple(self._package(name, group, model) for name in group.packages)
        installing: list[Call] = []
        for name in group.packages:
            installing += self.pkgbuild.calls_of(f"package_{name}")
        works = [self.works[tree] for tree in group.trees]
        builds = []
        for name, work in zip(_run_names(works, model), works, strict=True):
            self.runs[group.name, name] = work
            compile = work.interpreter.compile
            build = Build(
                variant=group.name,
                run=name,
                folder=source_folder(work.tree),
                calls=(*(call for pipe in work.tree.pipes for call in pipe), *installing),
                compile=compile[-1] if compile else None,
                scripts=(self.pkgbuild.script,),
                exports=work.interpreter.exports,
                patches=work.only(Patch),
                edits=work.only(Edit),
                bazel=next(iter(work.only(Bazel)), None),
                wheel=next(iter(work.only(WheelScript)), None),
                packages=packages,
                # makepkg installs the base's depends for the build too.
                makedepends=(*self._relations("makedepends"), *self._relations("depends")),
                checkdepends=self._relations("checkdepends"),
                has_known_dependencies=self._has_known_dependencies(),
                bazel_version=self._bazel_version(),
                keys=_keys(model, name),
                waivers=model.waivers if model else (),
                origins=Origins(),
            )
            builds.append(build)
        return builds

    def _has_known_dependencies(self) -> bool:
        written = self.pkgbuild.written
        for fields in (written.base, *written.packages.values()):
            if not all(is_known(*fields[key]) for key in fields if is_relation(key)):
                return False
        return True

    def _bazel_version(self) -> Stated | None:
        if not (self.bazel and (version := re.search(r"\d+(\.\d+)+", self.bazel.url or ""))):
            return None
        return Stated(version[0], self.pkgbuild.origin_of("source", entry=self.bazel.url or ""))

    def _package(self, name: str, group: Group, model: Variant | None) -> Package:
        tree, *_ = trees_of(self.pkgbuild, name, group.trees) or group.trees
        interpreter = self.works[tree].interpreter
        work = self.packages[name] = Work(interpreter, tuple(interpreter.of_a_package(name)))
        splits = {package.name: package.split for package in model.packages} if model else {}
        depends = self._relations("depends", name)
        return Package(
            name=name,
            split=splits.get(name, ""),
            needs=tuple(each.name for each in depends if each.name in group.packages),
            depends=depends,
            optdepends=self._relations("optdepends", name),
            provides=self._relations("provides", name),
            patches=work.only(Patch),
            origin=self.pkgbuild.origin_of("depends", name),
            backup=self._known("backup", name),
            options=self._known("options", name),
        )

    def _known(self, key: str, package: str) -> tuple[str, ...] | None:
        pkgbuild = self.pkgbuild
        # .SRCINFO has no options of a machine, so they are not among the fields.
        of_the_machine = f"{key}_{pkgbuild.machine}"
        variables = {**pkgbuild.top.variables, **pkgbuild.variables.get(f"package_{package}", {})}
        entries = (*pkgbuild.written.all(key, package), *variables.get(of_the_machine, ()))
        return entries if pkgbuild.is_complete and is_known(*entries) else None

    def _relations(self, key: str, package: str = "") -> tuple[Relation, ...]:
        pkgbuild = self.pkgbuild
        entries = filter(is_known, pkgbuild.info.all(key, package, pkgbuild.machine))
        return tuple(Relation.parse(e, pkgbuild.origin_of(key, package, e)) for e in entries)


def _keys(model: Variant | None, run: str) -> Check:
    if not model:
        return Check()
    return next((each for each in model.runs if each.name == run), model.runs[0]).check


def _run_names(works: Sequence[Work], model: Variant | None) -> list[str]:
    """The recipe's, where the targets tell which is which; or else the folders' own."""
    if len(works) == 1:
        return [""]
    if model:
        names = [name for work in works for name in _runs_like(work, model)]
        if len(set(names)) == len(names) == len(works):
            return names
    return [work.tree.name for work in works]


def _runs_like(work: Work, model: Variant) -> list[str]:
    """The names of the recipe's runs that build one of the same targets."""
    targets = {target.text for bazel in work.only(Bazel) for target in bazel.targets}
    names = []
    for run in model.runs:
        if run.name and targets.intersection(each.text for each in run.stated_bazel.targets):
            names.append(run.name)
    return names
