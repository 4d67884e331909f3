"""Which packages of a workspace need which, and so the order to build them in."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from pkggen.bash.values import is_literal
from pkggen.errors import PkggenError
from pkggen.pkgbuild.srcinfo import SrcInfo
from pkggen.pkgbuild.vercmp import satisfies
from pkggen.plan.relation import Relation

BUILD_KEYS = ("depends", "makedepends", "checkdepends")


@dataclass(frozen=True, eq=False)
class Node:
    """One PKGBUILD, be it written by hand or by a recipe."""

    label: str
    info: SrcInfo
    where: Callable[[str, str, str], str]  # gives the origin of a key, a package and an entry
    computes_its_version: bool = False
    is_readable: bool = True


@dataclass(frozen=True)
class Offer:
    node: Node
    package: str
    name: str  # the package's, or one that it provides
    version: str  # empty for a name that is provided with none

    def meets(self, relation: Relation) -> bool:
        # makepkg gives a library its version only once that is built.
        is_open = relation.is_library or not is_literal(self.version)
        return is_open or satisfies(self.version, relation.operator, relation.version)


@dataclass(frozen=True)
class Need:
    key: str
    package: str  # empty where the build itself needs it
    relation: Relation


@dataclass(frozen=True)
class Graph:
    nodes: Sequence[Node]
    machine: str

    @cached_property
    def offers(self) -> dict[str, list[Offer]]:
        """By name, with the packages of that name before those that provide it."""
        found: dict[str, list[Offer]] = {}
        for offer in sorted(self._offers(), key=lambda each: each.name != each.package):
            found.setdefault(offer.name, []).append(offer)
        return found

    def needs(self, node: Node) -> Iterator[Need]:
        """Those that another node has an offer for, whether or not its version will do."""
        lists = [(key, "") for key in BUILD_KEYS] + [("depends", p) for p in node.info.packages]
        seen = set()
        for key, package in lists:
            for entry in filter(is_literal, node.info.all(key, package, self.machine)):
                relation = Relation.parse(entry)
                owners = [offer.node for offer in self.offers.get(relation.name, ())]
                if owners and node not in owners and entry not in seen:
                    seen.add(entry)
                    yield Need(key, package, relation)

    def offer_for(self, relation: Relation) -> Offer | None:
        return next((each for each in self.offers[relation.name] if each.meets(relation)), None)

    def before(self, node: Node) -> list[Node]:
        """Those that must be built first."""
        offers = (self.offer_for(need.relation) for need in self.needs(node))
        return list(dict.fromkeys(offer.node for offer in offers if offer))

    def order(self, wanted: Collection[Node]) -> list[Node]:
        """Those nodes, each after all that it needs, directly or through one that is not wanted."""
        before = {node: self.before(node) for node in self.reached_from(wanted)}
        while True:
            try:
                return [node for node in TopologicalSorter(before).static_order() if node in wanted]
            except CycleError as error:
                node, later = self._weak_link(error.args[1][::-1])
                before[node].remove(later)

    def _weak_link(self, circle: Sequence[Node]) -> tuple[Node, Node]:
        """makepkg builds without what only a package's own function depends on."""
        for node, needed in pairwise(circle):
            if all(offer.node is not needed for offer in self.packages_for(node)):
                return node, needed
        raise Circle(circle) from None

    def reached_from(self, nodes: Collection[Node]) -> list[Node]:
        found = dict.fromkeys(nodes)
        waiting = list(found)
        while waiting:
            new = [other for other in self.before(waiting.pop()) if other not in found]
            found |= dict.fromkeys(new)
            waiting += new
        return list(found)

    def packages_for(self, node: Node) -> list[Offer]:
        """What must be installed for its build, with all that those depend on in turn."""
        waiting = [need.relation for need in self.needs(node) if not need.package]
        found: dict[str, Offer] = {}
        while waiting:
            relation = waiting.pop(0)
            offer = self.offer_for(relation) if relation.name in self.offers else None
            if offer and offer.node is not node and offer.package not in found:
                found[offer.package] = offer
                entries = offer.node.info.all("depends", offer.package, self.machine)
                waiting += map(Relation.parse, entries)
        return list(found.values())

    def _offers(self) -> Iterator[Offer]:
        for node in self.nodes:
            for package in node.info.packages:
                yield Offer(node, package, package, node.info.version)
                for entry in map(Relation.parse, node.info.all("provides", package, self.machine)):
                    yield Offer(node, package, entry.name, entry.version)


class Circle(PkggenError):
    def __init__(self, nodes: Sequence[Node]) -> None:
        """Each node needs the next, and the last is the first again."""
        self.nodes = nodes
        first, *others = (node.label for node in nodes)
        super().__init__(
            f"these need each other in a circle: {first} needs {', which needs '.join(others)}",
            "take one of those dependencies out, or move it to optdepends",
        )
