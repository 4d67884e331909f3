"""The packages of a workspace: the outputs of its own recipes, and those of its folders."""

import platform
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from pkggen.bash.values import computed
from pkggen.cli.app import App
from pkggen.cli.handwritten.opening import opened
from pkggen.cli.report import refuse
from pkggen.errors import PkggenError, unknown
from pkggen.filenames import LOCK_FILE, SETTINGS_FILE
from pkggen.links import follow
from pkggen.pkgbuild.handwritten import NAME, Handwritten
from pkggen.pkgbuild.srcinfo import SrcInfo, parse_srcinfo
from pkggen.plan.output import Plan
from pkggen.plan.targets import TARGETS
from pkggen.stack.graph import Graph, Node
from pkggen.targets.arch.metadata import metadata
from pkggen.targets.arch.srcinfo import srcinfo
from pkggen.targets.traits import traits_of


@dataclass(frozen=True, eq=False)
class Member:
    """An output, or else the hand-written PKGBUILD of its folder."""

    label: str
    app: App  # of its folder
    output: str | None = None
    fault: PkggenError | None = None  # why its folder or its recipe cannot be read

    @cached_property
    def file(self) -> Handwritten | None:
        if self.fault:
            raise self.fault
        return None if self.output else opened(self.app.root / NAME, self.app.network.cache)

    @cached_property
    def plan(self) -> Plan:
        [plan] = self.app.plans([self.output or ""])
        return plan

    @cached_property
    def node(self) -> Node:
        """One that cannot be read is taken to make what it made before, or is named after."""
        try:
            return self._node()
        except (PkggenError, OSError):
            version = computed("$pkgver")
            names = [f"{traits_of(TARGETS[0]).python_prefix}{self.label}", *self._made_before()]
            provides = [f"{name}={version}" for name in names]
            info = SrcInfo({"pkgver": [version]}, {self.label: {"provides": provides}})
            return Node(self.label, info, lambda *_: self.label, is_readable=False)

    def _made_before(self) -> Iterable[str]:
        with suppress(PkggenError, OSError, ValueError):
            return parse_srcinfo(follow(self.app.root / ".SRCINFO").read_text()).packages
        return ()

    def _node(self) -> Node:
        if file := self.file:
            pkgbuild = file.on(platform.machine())

            def where(key: str, package: str, entry: str) -> str:
                return str(pkgbuild.origin_of(key, package, entry))

            return Node(self.label, pkgbuild.info, where, "pkgver" in pkgbuild.functions)
        info = SrcInfo({}, {})
        if traits_of(self.plan.target).goes_to_aur:
            info = parse_srcinfo(srcinfo(metadata(self.plan), self.plan.templates))
        return Node(self.label, info, partial(_origin_in, self.plan))


def _origin_in(plan: Plan, _key: str, _package: str, entry: str) -> str:
    relations = [relation for package in plan.packages for relation in package.depends]
    relations += [r for v in plan.variants for r in (*v.makedepends, *v.checkdepends)]
    return next((str(r.origin) for r in relations if r.text == entry), plan.source.origin)


@dataclass(frozen=True)
class Stack:
    app: App

    @cached_property
    def members(self) -> list[Member]:
        found = list(_of_a_folder(self.app))
        for folder in self.app.on_disk.package_folders:
            app = replace(self.app, root=folder, parent=self.app)
            try:
                follow(folder)
                own = list(_of_a_folder(app))
            except (PkggenError, OSError) as error:
                own = [Member(folder.name, app, fault=_in_its_folder(error, app))]
            found += [replace(own[0], label=folder.name)] if len(own) == 1 else own
        return found

    @cached_property
    def graph(self) -> Graph:
        return Graph([member.node for member in self.members], platform.machine())

    def named(self, names: Sequence[str]) -> list[Member]:
        """By its folder, its output or one of its packages. A bundled output will do too."""
        return list(dict.fromkeys(map(self._named, dict.fromkeys(names))))

    def at(self, folder: Path) -> Member:
        """The PKGBUILD there as it is, be it one of the workspace's or not."""
        for member in self.members:
            if member.app.root == folder and not (member.output or member.fault):
                return member
        return Member(folder.name, replace(self.app, root=folder, parent=self.app))

    def has_in_folders(self, names: Sequence[str]) -> bool:
        """Whether one of these, or with no names any member, has a folder of its own."""
        if not self.app.on_disk.package_folders:
            return False
        return not names or any(member.app.parent for member in self.named(names))

    def _named(self, name: str) -> Member:
        for member in self.members:
            if name.rstrip("/") in (member.label, member.output) and not member.fault:
                return member
        for member in self.members:
            info = member.node.info
            if name.rstrip("/") in (member.label, info.one("pkgbase"), *info.packages):
                return member
        labels = [member.label for member in self.members if member.app.parent]
        if labels and name not in (outputs := self.app.workspace.outputs()):
            raise unknown("package", name, [*labels, *outputs])
        self.app.workspace.output(name)
        return Member(name, self.app, name)


def _of_a_folder(app: App) -> Iterator[Member]:
    workspace, root = app.on_disk, app.root
    is_kept_by_a_recipe = (root / SETTINGS_FILE).exists() or (root / LOCK_FILE).exists()
    outputs: Iterable[str] = ()
    if workspace.has_own_recipes:
        yield from (Member(name, app, fault=error) for name, error in workspace.faults.items())
        is_a_clone = not workspace.faults and workspace.clone
        outputs = [workspace.clone or ""] if is_a_clone else workspace.own_outputs()
    elif is_kept_by_a_recipe and workspace.clone:
        outputs = [workspace.clone]
    elif (root / NAME).is_file():
        yield Member(root.name, app)
    else:  # The bundled outputs that were bumped here.
        outputs = [name for name in workspace.own_lock("").output if name in workspace.outputs()]
    yield from (Member(output, app, output) for output in outputs)


def _in_its_folder(error: PkggenError | OSError, app: App) -> PkggenError:
    """Its files are named from its own folder, and every folder may have a pkggen.toml."""
    if isinstance(error, OSError):
        return PkggenError(f"{error.filename or app.root.name}: {error.strerror}")
    is_named = app.root.name in error.message.partition(": ")[0].split("/")
    if not app.parent or app.root == app.parent.root or is_named:
        return error
    return PkggenError(f"{app.root.name}: {error.message}", error.fix)


def attempt(member: Member, work: Callable[[Member], object]) -> PkggenError | None:
    """Give what went wrong, so that the other members can still be worked on."""
    try:
        if member.fault:
            raise member.fault
        work(member)
    except (PkggenError, OSError) as error:
        return _in_its_folder(error, member.app)
    return None


def for_each(members: Iterable[Member], work: Callable[[Member], object]) -> None:
    """The errors are reported at the end."""
    refuse([error for member in members if (error := attempt(member, work))])
