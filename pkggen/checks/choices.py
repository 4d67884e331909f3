"""A variable's words must be in a list that the tree has, and their packages must be there."""

import re
from collections.abc import Iterator

from pkggen.checks.case import Case, did_you_mean, has_any, quoted
from pkggen.checks.finding import Finding, Result, Unchecked
from pkggen.checks.readers.tables import table_in
from pkggen.checks.remedy import AddPackage, DropWord
from pkggen.checks.tree import Tree
from pkggen.plan.actions import Export
from pkggen.plan.check import Choices

NAME = "choice"


def check(case: Case, tree: Tree) -> Iterator[Result]:
    for rule in case.keys.choices:
        entry = case.env.get(rule.env)
        if not (entry and (words := words_of(entry.value))):
            continue
        valid = table_in(tree.text(rule.file) or "", rule.list)
        if valid is None:
            yield Unchecked(NAME, f"{rule.env}: the tree has no list {rule.list} in {rule.file}")
            continue
        unlisted = {word for word in words if not _is_listed(word, valid)}
        for word in words:
            if word in unlisted:
                yield _invalid(case, rule, entry, word, valid, unlisted)
            else:
                yield from _packages(case, entry, word)


def _is_listed(word: str, valid: set[str]) -> bool:
    """A table of numbers is held against a word's digits: 90 stands for sm_90a and for 9.0."""
    if valid and all(map(str.isdecimal, valid)):
        return re.sub(r"\D", "", word) in valid
    return word in valid


def words_of(value: str) -> list[str]:
    return value.replace(",", " ").split()


def without(value: str, unwanted: set[str]) -> str:
    kept = (word for word in words_of(value) if word not in unwanted)
    return ("," if "," in value else " ").join(kept)


def _invalid(
    case: Case, rule: Choices, entry: Export, word: str, valid: set[str], unlisted: set[str]
) -> Finding:
    message = f'{rule.env} has "{word}", which is not in {rule.list} of {rule.file}'
    origin = str(entry.origin)
    if re.fullmatch(r"[\d.]+", entry.value):
        # A version cannot be left out, and only the maintainer can choose another.
        known = sorted(valid, key=lambda text: [int(n) for n in re.findall(r"\d+", text)])
        return Finding("choice", "error", word, origin, message, f"use one of {', '.join(known)}")
    drop = "take it out"
    if not case.plan.is_read:
        drop += f": env.{rule.env} = {quoted(without(entry.value, unlisted))}"
    fix = did_you_mean(word, valid, drop)
    remedy = DropWord(rule.env, entry.value, word, entry.origin, looks_misspelt=fix != drop)
    return Finding("choice", "error", word, origin, message, fix, remedy=remedy)


def _packages(case: Case, entry: Export, word: str) -> Iterator[Finding]:
    depends = [relation for package in case.variant.packages for relation in package.depends]
    for key, table, relations in (
        ("depends", case.keys.choice_depends, depends),
        ("makedepends", case.keys.choice_makedepends, case.makedepends),
    ):
        packages = table.get(word, "").split()
        if packages and not has_any(case.with_indirect(relations), packages):
            message = f'{entry.name} has "{word}", and {key} lacks {packages[0]}'
            fix, remedy = case.add(key, packages[0]), AddPackage(key, packages[0])
            yield Finding(
                "choice", "error", packages[0], str(entry.origin), message, fix, remedy=remedy
            )
