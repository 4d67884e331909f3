"""Each target must be in its package's BUILD file, by name or through a macro's rule."""

import ast
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from pkggen.checks.case import Case, code, did_you_mean
from pkggen.checks.finding import Finding, Result, Unchecked
from pkggen.checks.readers.python import parse
from pkggen.checks.tree import Tree
from pkggen.plan.check import Macro
from pkggen.plan.origin import Stated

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


def check(case: Case, tree: Tree) -> Iterator[Result]:
    results = list(_targets(case, tree))
    if any(isinstance(result, Finding) for result in results) and (top := _real_top(tree)):
        message = f"the Bazel workspace is in {top}/, not at the top of the tree"
        fix = "name that folder with --source, or correct source.strip"
        yield Finding("source", "error", top, case.plan.source.origin, message, fix)
    else:
        yield from results


def _real_top(tree: Tree) -> str:
    """The one folder that holds the workspace, if the top does not."""
    marks = tree.paths(lambda path: path.count("/") < 2 and posixpath.basename(path) in _WORKSPACES)
    tops = {posixpath.dirname(mark) for mark in marks}
    return tops.pop() if len(tops) == 1 else ""


def _targets(case: Case, tree: Tree) -> Iterator[Result]:
    for entry in case.run.stated_bazel.targets:
        label = re.sub("^@@?//", "//", entry.text.removeprefix("-"))
        folder, _, name = label.removeprefix("//").partition(":")
        if label.startswith("@"):
            yield Unchecked(NAME, f"{label} is in another repository")
        elif posixpath.basename(folder) == "...":
            below = folder.removesuffix("...")
            if not any(f"{package}/".startswith(below) for package in _packages(tree)):
                yield _missing(case, entry, f"the tree has no package below //{below}", {})
        else:
            yield from _target(case, tree, entry, folder, name or posixpath.basename(folder))


def _target(case: Case, tree: Tree, entry: Stated, folder: str, name: str) -> Iterator[Result]:
    file = next(filter(tree.has, (posixpath.join(folder, n) for n in _BUILD_FILES)), None)
    if file is None:
        near = {package: f"//{package}:{name}" for package in _packages(tree, naming=f'"{name}"')}
        yield _missing(case, entry, f"the tree has no package //{folder}", near, folder)
        return
    if name in _EVERY or tree.has(posixpath.join(folder, name)):
        return
    key = (NAME, tree.text(file) or "", case.keys.macros)
    if key not in tree.memo:
        tree.memo[key] = _read(*key[1:])
    package = tree.memo[key]
    if not isinstance(package, _Package):
        yield Unchecked(NAME, f"{entry.text}: {file} cannot be parsed")
    elif name in package.named or any(fnmatchcase(name, glob) for glob in package.made):
        return
    elif any(fnmatchcase(name, glob) for glob in package.computed):
        yield Unchecked(NAME, f"{entry.text}: {file} computes names that may match it")
    else:
        near = {n: f"//{folder}:{n}" for n in package.named | package.made if "*" not in n}
        yield _missing(case, entry, f"{file} has no such target", near, name)


def _missing(
    case: Case, entry: Stated, reason: str, near: dict[str, str], word: str = ""
) -> Result:
    """`near` gives the whole label for each word that might have been meant."""
    if any(re.search(r"\bBUILD\b", code(s.text)) for s in case.steps_before_bazel):
        return Unchecked(NAME, f"{entry.text}: {reason}, but a step may change that")
    fix = did_you_mean(word, set(near), case.drop(entry.origin, "bazel.targets", entry.text))
    fix = re.sub(r'(?<=^did you mean ")[^"]*', lambda match: near.get(match[0], match[0]), fix)
    if "target" in reason and not case.plan.is_read:
        fix += "\nif a macro makes it, give the rule in check.macros"
    message = f"{entry.text}: {reason}"
    return Finding("bazel-target", "error", entry.text, str(entry.origin), message, fix)


def _packages(tree: Tree, naming: str = "") -> set[str]:
    files = tree.paths(lambda path: path.rpartition("/")[2] in _BUILD_FILES)
    return {posixpath.dirname(f) for f in files if not naming or naming in (tree.text(f) or "")}


def _read(text: str, macros: Sequence[Macro]) -> _Package | None:
    if not (module := parse(text)):
        return None
    package, nodes = _Package(), list(ast.walk(module))
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        given = {keyword.arg: keyword.value for keyword in call.keywords}
        outputs = [*getattr(given.get("outs"), "elts", ()), *filter(None, [given.get("out")])]
        package.named.update(glob for glob in map(_glob, outputs) if "*" not in glob)
        if "name" not in given:
            continue
        name, rule = _glob(given["name"]), ast.unparse(call.func)
        forms = [
            form for m in (*_IMPLICIT, *macros) if fnmatchcase(rule, m.name) for form in m.makes
        ]
        if "*" not in name:
            package.named.add(name)
            package.made.update(form.replace("{name}", name) for form in forms)
        else:
            # A name that is all variable comes from some text in the file, as a rule.
            names = {name} if name.strip("*") else _texts(nodes)
            package.computed.update(
                f.replace("{name}", n) for n in names for f in ("{name}", *forms)
            )
    return package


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
