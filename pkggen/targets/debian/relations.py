"""A Relation in dpkg's syntax, and which of them dpkg takes."""

import re

from pkggen.plan.relation import Relation

_NAME = r"[a-z0-9][a-z0-9+.-]+"
_VERSION = r"(?:[0-9]+:)?[0-9](?:[A-Za-z0-9.+~-]*[A-Za-z0-9.+~])?"
_TERMS = r"!?[a-z][a-z0-9.-]*(?: !?[a-z][a-z0-9.-]*)*"
_RESTRICTIONS = rf"(?: \[{_TERMS}\])?(?: <{_TERMS}>)*"
# To dpkg, a lone < means "at most".
_STRICT = {"<": "<<", ">": ">>"}


def format_relation(relation: Relation) -> str:
    """The other targets' name>=1.2 becomes name (>= 1.2). dpkg has no place for a reason."""
    return " | ".join(map(format_choice, relation.choices))


def format_choice(choice: Relation) -> str:
    """One package of a relation, without the alternatives that follow it."""
    text = choice.name + choice.qualifier
    if choice.operator:
        text += f" ({_STRICT.get(choice.operator, choice.operator)} {choice.version})"
    return text + choice.restrictions


def is_name(text: str) -> bool:
    return bool(re.fullmatch(_NAME, text))


def is_dependency(text: str) -> bool:
    """Only the two usual spellings pass, since dpkg may read another in its own way."""
    relation = Relation.parse(text)
    short = relation.name + relation.qualifier + relation.operator + relation.version
    return text in (short, format_relation(relation)) and all(map(_is_valid, relation.choices))


def is_suggestion(text: str) -> bool:
    return is_dependency(Relation.parse(text).text)


def is_one_package(text: str) -> bool:
    return is_dependency(text) and not Relation.parse(text).alternatives


def is_provision(text: str) -> bool:
    relation = Relation.parse(text)
    is_plain = not (relation.qualifier or relation.restrictions)
    return is_one_package(text) and is_plain and relation.operator in ("", "=")


def _is_valid(choice: Relation) -> bool:
    return bool(
        is_name(choice.name)
        and choice.qualifier in ("", ":any", ":native")
        and (not choice.operator or re.fullmatch(_VERSION, choice.version))
        and re.fullmatch(_RESTRICTIONS, choice.restrictions)
    )
