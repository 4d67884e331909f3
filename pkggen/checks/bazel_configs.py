"""Each --config must be defined: by .bazelrc and its imports, by configure, or by a script."""

import re
from collections.abc import Iterator

from pkggen.checks.advice import did_you_mean
from pkggen.checks.case import Case, code
from pkggen.checks.finding import Finding, unchecked
from pkggen.checks.readers.bazelrc import COMMANDS, Rc, configs_in, read_rc
from pkggen.checks.tree import Tree
from pkggen.plan.origin import Stated

NAME = "bazel-config"
_CONFIGURE = ("configure", "configure.py", "configure.sh")
_WRITTEN = re.compile(rf"\b(?:{'|'.join(COMMANDS)}):([\w.+-]+|[%{{$])")


def check(case: Case, tree: Tree) -> Iterator[Finding]:
    if not (asked := list(asked_for(case))):
        return
    rc = read_rc(tree.text)
    scripts = [case.code, *(tree.text(file) or "" for file in _CONFIGURE)]
    written = set(_WRITTEN.findall(code("\n".join(scripts))))
    defined = written | set(rc.configs)
    why_unknown = _why_unknown(case, tree, rc, written)
    for key, entry, name in asked:
        missing = next((used for used in rc.uses(name) if used not in defined), None)
        if missing is None:
            continue
        if why_unknown:
            yield unchecked(f"--config={missing}: {why_unknown}")
            continue
        message = f"--config={name}"
        if missing != name:
            message += f" uses --config={missing}, which"
        if command := rc.elsewhere.get(missing):
            message += f" is defined only for `bazel {command}`"
        else:
            message += " is not defined in .bazelrc, or by configure"
        drop = case.advice.drop(entry.origin, key, entry.text)
        fix = did_you_mean(name, defined, drop) if missing == name else f"define it, or {drop}"
        yield Finding("error", name, message, fix, origin=str(entry.origin))


def asked_for(case: Case) -> Iterator[tuple[str, Stated, str]]:
    """Each config, after the key and the entry that ask for it."""
    own = [("bazel.configs", config) for config in case.bazel.configs]
    for key, entry in (*own, *case.trace.more_configs):
        yield key, entry, entry.text
    flags = case.bazel.flags
    for place, name in configs_in([flag.text for flag in flags]):
        yield "bazel.flags", flags[place], name


def _why_unknown(case: Case, tree: Tree, rc: Rc, written: set[str]) -> str:
    if rc.unread:
        return f".bazelrc imports {rc.unread[0]}, which is not in the tree"
    if written & set("%{$"):
        return "a script writes configs whose names it computes"
    if not tree.has(".bazelrc") and case.commands_before_bazel:
        return "the tree has no .bazelrc, and a command may write one"
    return ""
