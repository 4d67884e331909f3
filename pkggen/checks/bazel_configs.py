"""Each --config must be defined: by .bazelrc and its imports, by configure, or by a step."""

import re
from collections.abc import Iterator

from pkggen.checks.case import Case, code, did_you_mean
from pkggen.checks.finding import Finding, Result, Unchecked
from pkggen.checks.readers.bazelrc import COMMANDS, Rc, configs_in, read_rc
from pkggen.checks.tree import Tree
from pkggen.plan.origin import Stated

NAME = "bazel-config"
_CONFIGURE = ("configure", "configure.py", "configure.sh")
_WRITTEN = re.compile(rf"\b(?:{'|'.join(COMMANDS)}):([\w.+-]+|[%{{$])")


def check(case: Case, tree: Tree) -> Iterator[Result]:
    if not (asked := list(asked_for(case))):
        return
    rc = read_rc(tree.text)
    scripts = [step.text for step in case.steps] + [tree.text(file) or "" for file in _CONFIGURE]
    written = set(_WRITTEN.findall(code("\n".join(scripts))))
    defined = written | set(rc.configs)
    doubt = _doubt(case, tree, rc, written)
    for key, entry, name in asked:
        missing = next((used for used in rc.uses(name) if used not in defined), None)
        if missing is None:
            continue
        if doubt:
            yield Unchecked("bazel-config", f"--config={missing}: {doubt}")
            continue
        message = f"--config={name}"
        if missing != name:
            message += f" uses --config={missing}, which"
        if command := rc.elsewhere.get(missing):
            message += f" is defined only for `bazel {command}`"
        else:
            message += " is not defined in .bazelrc, or by configure"
        drop = case.drop(entry.origin, key, entry.text)
        fix = did_you_mean(name, defined, drop) if missing == name else f"define it, or {drop}"
        yield Finding("bazel-config", "error", name, str(entry.origin), message, fix)


def asked_for(case: Case) -> Iterator[tuple[str, Stated, str]]:
    """Each config, after the key and the entry that ask for it."""
    own = [("bazel.configs", config) for config in case.run.stated_bazel.configs]
    for key, entry in (*own, *case.traits.more_configs(case.plan)):
        yield key, entry, entry.text
    flags = case.run.stated_bazel.flags
    for place, name in configs_in([flag.text for flag in flags]):
        yield "bazel.flags", flags[place], name


def _doubt(case: Case, tree: Tree, rc: Rc, written: set[str]) -> str:
    if rc.unread:
        return f".bazelrc imports {rc.unread[0]}, which is not in the tree"
    if written & set("%{$"):
        return "a script writes configs whose names it computes"
    if not tree.has(".bazelrc") and case.steps_before_bazel:
        return "the tree has no .bazelrc, and a step may write one"
    return ""
