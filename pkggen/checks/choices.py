"""A variable's words must be in a list that the tree has, and their packages must be there."""

import re
from collections.abc import Iterator

from pkggen.bash.values import is_known
from pkggen.checks.advice import did_you_mean
from pkggen.checks.case import Case, has_any
from pkggen.checks.finding import Finding, unchecked
from pkggen.checks.readers.tables import table_in
from pkggen.checks.remedy import AddPackage, DropWord
from pkggen.checks.tree import Tree
from pkggen.plan.actions import Export
from pkggen.plan.check import Choices

NAME = "choice"


def check(case: Case, tree: Tree) -> Iterator[Finding]:
    for rule in case.keys.choices:
        entry = case.env.get(rule.env)
        if not (entry and is_known(entry.value) and (words := words_of(entry.value))):
            continue
        valid = table_in(tree.text(rule.file) or "", rule.list)
        if valid is None:
            yield unchecked(f"{rule.env}: the tree has no list {rule.list} in {rule.file}")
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
        return Finding("error", word, message, f"use one of {', '.join(known)}", origin=origin)
    drop = case.advice.take_out(rule.env, without(entry.value, unlisted))
    fix = did_you_mean(word, valid, drop)
    remedy = DropWord(rule.env, entry.value, word, entry.origin, looks_misspelt=fix != drop)
    return Finding("error", word, message, fix, origin=origin, remedy=remedy)


def _packages(case: Case, entry: Export, word: str) -> Iterator[Finding]:
    depends = [relation for package in case.build.packages for relation in package.depends]
    for key, table, relations in (
        ("depends", case.keys.choice_depends, depends),
        ("makedepends", case.keys.choice_makedepends, case.build.makedepends),
    ):
        packages = table.get(word, "").split()
        if packages and not has_any(case.with_indirect(relations), packages):
            message = f'{entry.name} has "{word}", and {key} lacks {packages[0]}'
            fix, remedy = case.advice.add(key, packages[0]), AddPackage(key, packages[0])
            yield Finding(
                "error", packages[0], message, fix, origin=str(entry.origin), remedy=remedy
            )
