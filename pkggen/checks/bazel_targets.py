"""Each target must be in its package's BUILD file, by name or through a macro's rule."""

import ast
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from pkggen.checks.advice import did_you_mean
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, unchecked
from pkggen.checks.readers.python import parse
from pkggen.checks.tree import Tree
from pkggen.plan.check import Macro
from pkggen.plan.origin import Stated
from pkggen.trace.arguments import is_unknown_program
from pkggen.version import Version

NAME = "bazel-target"
_BUILD_FILES = ("BUILD.bazel", "BUILD")
_WORKSPACES = ("WORKSPACE", "WORKSPACE.bazel", "MODULE.bazel")
_EVERY = ("all", "*", "all-targets")
# The implicit outputs of Bazel's own rules.
_IMPLICIT = (
    Macro("*_binary", ("{name}.stripped", "{name}.dwp", "{name}_deploy.jar")),
    Macro("java_binary", ("{name}.jar", "{name}-src.jar")),
    Macro("java_library", ("lib{name}.jar", "lib{name}-src.jar")),
    Macro("android_library", ("lib{name}.jar", "lib{name}-src.jar", "{name}.aar")),
    Macro("pkg_tar", ("{name}.tar", "{name}.tar.*", "{name}.tgz")),
)


@dataclass
class _Package:
    named: set[str] = field(default_factory=set)
    made: set[str] = field(default_factory=set)  # globs, from the recipe's rules for macros
    computed: set[str] = field(default_factory=set)  # globs, for names that are expressions
    # The names that are given to macros with no rule, which may make targets named after them.
    of_macros: set[str] = field(default_factory=set)


def check(case: Case, tree: Tree) -> Iterator[Finding]:
    results = list(_targets(case, tree))
    if any(result.severity == "error" for result in results) and (top := _real_top(tree)):
        message = f"the Bazel workspace is in {top}/, not at the top of the tree"
        fix = "name that folder with --source, or correct source.strip"
        yield Finding("error", top, message, fix, check="source", origin=case.origin_of("source"))
    else:
        yield from results


def _real_top(tree: Tree) -> str:
    """The one folder that holds the workspace, if the top does not."""
    marks = tree.paths(lambda path: path.count("/") < 2 and posixpath.basename(path) in _WORKSPACES)
    tops = {posixpath.dirname(mark) for mark in marks}
    return tops.pop() if len(tops) == 1 else ""


def parts_of(label: str) -> tuple[str, str]:
    """A label's package and name."""
    folder, _, name = re.sub("^(@@?)?//", "", label).partition(":")
    return folder, name or posixpath.basename(folder)


def _targets(case: Case, tree: Tree) -> Iterator[Finding]:
    for entry in case.bazel.targets:
        folder, name = parts_of(entry.text.removeprefix("-"))
        if folder.startswith("@"):
            yield unchecked(f"{entry.text.removeprefix('-')} is in another repository")
        elif posixpath.basename(folder) == "...":
            below = folder.removesuffix("...")
            if not any(f"{package}/".startswith(below) for package in _packages(tree)):
                yield _missing(case, entry, f"the tree has no package below //{below}", {})
        else:
            yield from _target(case, tree, entry, folder, name)


def _target(case: Case, tree: Tree, entry: Stated, folder: str, name: str) -> Iterator[Finding]:
    file = next(filter(tree.has, (posixpath.join(folder, n) for n in _BUILD_FILES)), None)
    if file is None:
        near = {package: f"//{package}:{name}" for package in _packages(tree, naming=f'"{name}"')}
        yield _missing(case, entry, f"the tree has no package //{folder}", near, folder)
        return
    if name in _EVERY or tree.has(posixpath.join(folder, name)):
        return
    key = (NAME, tree.text(file) or "", case.keys.macros, case.trace.version)
    if key not in tree.memo:
        tree.memo[key] = _read(*key[1:])
    package = tree.memo[key]
    if not isinstance(package, _Package):
        yield unchecked(f"{entry.text}: {file} cannot be parsed")
    elif name in package.named or any(fnmatchcase(name, glob) for glob in package.made):
        return
    elif any(fnmatchcase(name, glob) for glob in package.computed):
        yield unchecked(f"{entry.text}: {file} computes names that may match it")
    elif any(_is_named_after(name, other) for other in package.of_macros):
        yield unchecked(f"{entry.text}: a macro in {file} may make it")
    else:
        near = {n: f"//{folder}:{n}" for n in package.named | package.made if "*" not in n}
        yield _missing(case, entry, f"{file} has no such target", near, name)


def _is_named_after(name: str, other: str) -> bool:
    return bool(re.search(rf"(?:^lib|^|[\W_]){re.escape(other)}(?:$|[\W_])", name))


def _missing(
    case: Case, entry: Stated, reason: str, near: dict[str, str], word: str = ""
) -> Finding:
    """`near` gives the whole label for each word that might have been meant."""
    for call in case.commands_before_bazel:
        is_unmodelled = is_unknown_program(call) or call.written
        if is_unmodelled and re.search(r"\bBUILD\b", str(call)):
            return unchecked(f"{entry.text}: {reason}, but {call.origin} may change that")
    fix = did_you_mean(word, set(near), case.advice.drop(entry.origin, "bazel.targets", entry.text))
    fix = re.sub(r'(?<=^did you mean ")[^"]*', lambda match: near.get(match[0], match[0]), fix)
    if "target" in reason:
        fix += case.advice.teach("if a macro makes it, give the rule in check.macros")
    message = f"{entry.text}: {reason}"
    return Finding("error", entry.text, message, fix, origin=str(entry.origin))


def _packages(tree: Tree, naming: str = "") -> set[str]:
    files = tree.paths(lambda path: path.rpartition("/")[2] in _BUILD_FILES)
    return {posixpath.dirname(f) for f in files if not naming or naming in (tree.text(f) or "")}


def _read(text: str, macros: Sequence[Macro], version: Version) -> _Package | None:
    if not (module := parse(text)):
        return None
    package, nodes = _Package(), list(ast.walk(module))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    loaded, major = _loaded(calls), version.numbers.partition(".")[0]
    for call in calls:
        given = {keyword.arg: keyword.value for keyword in call.keywords}
        outputs = [*getattr(given.get("outs"), "elts", ()), *filter(None, [given.get("out")])]
        package.named.update(glob for glob in map(_glob, outputs) if "*" not in glob)
        if "name" not in given:
            continue
        name, rule = _glob(given["name"]), ast.unparse(call.func)
        rules = [macro for macro in (*_IMPLICIT, *macros) if fnmatchcase(rule, macro.name)]
        forms = [form.replace("{major}", major) for macro in rules for form in macro.makes]
        if "*" not in name:
            if rule in loaded and not rules:
                package.of_macros.add(name)
            package.named.add(name)
            package.made.update(form.replace("{name}", name) for form in forms)
        else:
            # A name that is all variable comes from some text in the file, as a rule.
            names = {name} if name.strip("*") else _texts(nodes)
            package.computed.update(
                f.replace("{name}", n) for n in names for f in ("{name}", *forms)
            )
    return package


def _loaded(calls: Sequence[ast.Call]) -> set[str]:
    """The names that `load` brings in. Bazel's own rules need none."""
    loads = [call for call in calls if ast.unparse(call.func) == "load"]
    renamed = {keyword.arg or "" for call in loads for keyword in call.keywords}
    return renamed | {_glob(name) for call in loads for name in call.args[1:]}


def _texts(nodes: Sequence[ast.AST]) -> set[str]:
    texts = (node.value for node in nodes if isinstance(node, ast.Constant))
    return {text for text in texts if isinstance(text, str) and "*" not in text}


def _glob(node: ast.expr) -> str:
    """What a name can be, with * for what is computed."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.BinOp(left, ast.Add(), right):
            return _glob(left) + _glob(right)
        case ast.BinOp(form, ast.Mod()) | ast.Call(ast.Attribute(form, "format")):
            return re.sub(r"%\w|\{\w*\}", "*", _glob(form))
    return "*"
