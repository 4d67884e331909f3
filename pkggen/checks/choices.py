"""A variable's words must be among those that a list in the tree allows."""

from collections.abc import Iterator

from pkggen.checks.case import Case, did_you_mean, quoted
from pkggen.checks.finding import Finding, Result, Unchecked
from pkggen.checks.readers.python import values
from pkggen.checks.tree import Tree

NAME = "choice"


def check(case: Case, tree: Tree) -> Iterator[Result]:
    for rule in case.keys.choices:
        entry = case.env.get(rule.env)
        if not (entry and (words := entry.value.replace(",", " ").split())):
            continue
        valid = values(tree.text(rule.file) or "").get(rule.list)
        if not (isinstance(valid, list) and all(isinstance(word, str) for word in valid)):
            yield Unchecked(NAME, f"{rule.env}: the tree has no list {rule.list} in {rule.file}")
            continue
        kept = ("," if "," in entry.value else " ").join(word for word in words if word in valid)
        for word in words:
            if word not in valid:
                message = f'{rule.env} has "{word}", which is not in {rule.list} of {rule.file}'
                drop = "take it out"
                if not case.plan.is_read:
                    drop += f": env.{rule.env} = {quoted(kept)}"
                fix = did_you_mean(word, set(valid), drop)
                yield Finding("choice", "error", word, str(entry.origin), message, fix)
