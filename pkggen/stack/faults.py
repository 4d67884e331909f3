"""The mistakes that no single package shows."""

from collections.abc import Iterator
from itertools import pairwise

from pkggen.checks.finding import Finding, Severity
from pkggen.stack.graph import Circle, Graph, Need, Node

NAME = "stack"


def faults(graph: Graph) -> Iterator[Finding]:
    yield from namesakes(graph)
    for node in graph.nodes:
        for need in graph.needs(node):
            if not graph.offer_for(need.relation):
                yield unmet(graph, node, need)
    yield from _circles(graph)


def unreadable(graph: Graph) -> Iterator[str]:
    for node in graph.nodes:
        if not node.is_readable:
            yield f"{node.label} cannot be read, so its relations are not known"


def namesakes(graph: Graph) -> Iterator[Finding]:
    for name, offers in graph.offers.items():
        makers = list(dict.fromkeys(offer.node for offer in offers if offer.package == name))
        for first, other in pairwise(makers):
            message = f"{first.label} and {other.label} both make a package called {name}"
            yield _finding("error", other, name, message, "rename one", ("pkgname", "", name))


def unmet(graph: Graph, node: Node, need: Need) -> Finding:
    relation, offer = need.relation, graph.offers[need.relation.name][0]
    has = f"{offer.name} {offer.version}" if offer.version else f"{offer.name} with no version"
    message = f"{node.label} needs {relation.text}, and {offer.node.label} has {has}"
    # Where a sibling only stands in for a package, the real one may be meant.
    is_certain = offer.package == offer.name and not offer.node.computes_its_version
    severity: Severity = "error" if is_certain else "warning"
    fix = f"bump {offer.node.label}, or change the bound"
    return _finding(
        severity, node, relation.name, message, fix, (need.key, need.package, relation.text)
    )


def _circles(graph: Graph) -> Iterator[Finding]:
    """After each, its members are set aside, so that one circle hides no other."""
    while True:
        try:
            graph.order(graph.nodes)
            return
        except Circle as circle:
            node, needed = circle.nodes[:2]
            need = next(n for n in graph.needs(node) if _leads_to(graph, n, needed))
            place = (need.key, need.package, need.relation.text)
            yield _finding("error", node, node.label, circle.message, circle.fix, place)
            graph = Graph([each for each in graph.nodes if each not in circle.nodes], graph.machine)


def _leads_to(graph: Graph, need: Need, node: Node) -> bool:
    offer = graph.offer_for(need.relation)
    return bool(offer and offer.node is node)


def _finding(
    severity: Severity,
    node: Node,
    subject: str,
    message: str,
    fix: str,
    place: tuple[str, str, str],
) -> Finding:
    origin = node.where(*place)
    return Finding(severity, subject, message, fix, check=NAME, origin=origin, output=node.label)
