"""Each option must be one that this Bazel takes, by the lists that real Bazels print."""

import re
from collections.abc import Iterator

from pkggen.checks.advice import quoted
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, Severity, unchecked
from pkggen.checks.readers.bazel_options import Options, options_of
from pkggen.checks.tree import Tree
from pkggen.errors import nearest
from pkggen.plan.origin import Stated

NAME = "bazel-flag"
# One like --//a:b or --@a//:b is the project's own.
_OPTION = re.compile(r"--(?P<name>\w[\w:-]*)(?P<rest>[=\s].*)?", re.DOTALL)
_ALIAS = re.compile(r"""--flag_alias[= ]+["']?(\w+)=|flag_alias\(\s*name\s*=\s*["'](\w+)""")
# Options with these names come and go between minor versions.
_PASSING = re.compile(r"(no)?(experimental|incompatible)_")


def check(case: Case, tree: Tree | None) -> Iterator[Finding]:
    """Without the tree, which may define aliases, only what is surely wrong is an error."""
    flags, version = case.bazel.flags, case.build.bazel_version
    if not flags:
        return
    options = options_of(version.text if version else "")
    aliases = _aliases(case, tree)
    is_value = False
    for flag in flags:
        match = None if is_value else _OPTION.fullmatch(flag.text)
        is_value = bool(match and not match["rest"] and match["name"] in options.with_value)
        if not match or {match["name"], match["name"].removeprefix("no")} & aliases:
            continue
        if match["name"] not in options.taken:
            yield _unknown(case, flag, match["name"], options, tree is not None)
        elif (match["rest"] or "")[:1].isspace():
            message = f"{quoted(flag.text)} is one word, so Bazel takes it all for an option's name"
            fix = f"write --{match['name']}={match['rest'].strip()}"
            yield Finding("error", f"--{match['name']}", message, fix, origin=str(flag.origin))


def _aliases(case: Case, tree: Tree | None) -> set[str]:
    texts = [flag.text for flag in case.bazel.flags]
    texts.append(case.code)
    if tree:
        files = tree.paths(lambda path: path.endswith(("bazelrc", "MODULE.bazel")))
        texts += (tree.text(file) or "" for file in files)
    return {"".join(groups) for groups in _ALIAS.findall(" ".join(texts))}


def _unknown(case: Case, flag: Stated, name: str, options: Options, has_tree: bool) -> Finding:
    bazel = f"Bazel {options.major}" if options.major else "Bazel"
    message = f"{bazel} has no option --{name}"
    fix = case.advice.drop(flag.origin, "bazel.flags", flag.text)
    is_sure = options.is_complete and has_tree
    if "-" in name:  # No option has a hyphen in its name.
        is_sure, name_meant = True, name.replace("-", "_")
        name_meant = nearest(name_meant, options.taken, cutoff=0.85) or name_meant
        message, fix = f"Bazel has no option --{name}", f"write --{name_meant}"
    elif majors := options.elsewhere.get(name):
        message += f"; Bazel {', '.join(majors)} has"
    elif _PASSING.match(name):
        return unchecked(f"--{name} is in no list of options that pkggen has")
    elif near := nearest(name, options.taken, cutoff=0.8):
        is_sure, fix = has_tree, f'did you mean "--{near}"? If not, {fix}'
    elif not is_sure:
        return unchecked(f"--{name} is in no list of options that pkggen has")
    severity: Severity = "error" if is_sure else "warning"
    return Finding(severity, f"--{name}", message, fix, origin=str(flag.origin))
