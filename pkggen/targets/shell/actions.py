"""The bash for each action. The Plan gives their order, and a target gives its Dialect."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import assert_never

from pkggen.bash import writing
from pkggen.bash.writing import quote
from pkggen.plan.actions import (
    Action,
    Bazel,
    Edit,
    Export,
    Patch,
    Step,
    Unpack,
    WheelFolder,
    WheelScript,
)
from pkggen.plan.source import Source
from pkggen.plan.variant import Run


def bazel_build(bazel: Bazel) -> list[str]:
    return writing.command("bazel build", [quote(word) for word in bazel.arguments])


@dataclass(frozen=True)
class Dialect:
    """What a target's bash does in its own way."""

    locate: Callable[[Source], str]  # gives the bash word for a source's path
    unpack: Sequence[str] = ()  # makes a fresh tree of the main source, and enters it
    bazel: Callable[[Bazel], list[str]] = bazel_build
    # Whether a step's own lines may stand in place of its call.
    inlines: Callable[[Step], bool] = lambda _step: False
    # By variable: a bash word to export in place of the recipe's value.
    defaults: Mapping[str, str] = field(default_factory=dict)


def script(actions: Iterable[Action], dialect: Dialect) -> list[str]:
    return [line for action in actions for line in lines(action, dialect)]


def lines(action: Action, dialect: Dialect) -> list[str]:
    match action:
        case Unpack():
            return list(dialect.unpack)
        case Patch():
            return [*writing.comment(action.why), *_patch(action, dialect.locate(action.source))]
        case Edit():
            return [*writing.comment(action.why), *_edit(action)]
        case Export():
            return exports([action], dialect)
        case Step():
            inlined = writing.inlined(action.text) if dialect.inlines(action) else None
            return inlined or [action.function]
        case Bazel():
            # Each tree has a server of its own, which would keep its gigabytes for hours.
            return [*dialect.bazel(action), "bazel shutdown"]
        case WheelScript():
            words = [f"./{action.script}", *(flag.text for flag in action.flags)]
            return [" ".join([*map(quote, words), '"$STAGE/wheel"'])]
        case WheelFolder():
            return ['mkdir -p "$STAGE/wheel"', f'cp {quote(action.folder)}/*.whl "$STAGE/wheel"']
        case _:
            assert_never(action)


def exports(given: Iterable[Export], dialect: Dialect) -> list[str]:
    """By name, and several to a line but for the tunable ones. No value reads another."""
    words = {}
    for each in sorted(given, key=lambda export: export.name):
        words[each] = assignment(each, dialect.defaults.get(each.name, quote(each.value)))
    fixed = [word for export, word in words.items() if not export.is_tunable]
    tunable = [word for export, word in words.items() if export.is_tunable]
    rows = writing.rows(fixed, writing.WRAP - len("export "))
    return [f"export {row}" for row in (*rows, *tunable)]


def assignment(export: Export, word: str) -> str:
    """Whoever builds has the last word on a tunable variable."""
    if export.is_tunable:
        return f"{export.name}=${{{export.name}:-{word}}}"
    return f"{export.name}={word}"


def shared_exports(runs: Sequence[Run]) -> list[Export]:
    """Those to which every one of the runs gives the same value."""
    first, *others = runs
    return [e for e in first.exports if all(run.env.get(e.name) == e.value for run in others)]


def sed_replacement(text: str) -> str:
    """In a recipe only a backslash is special; to sed, an ampersand is the whole match."""
    return text.replace("&", r"\&")


def _patch(patch: Patch, file: str) -> list[str]:
    placement = patch.placement
    is_installed = placement.stage == "package"

    def place(path: str) -> str:
        return writing.under("DESTDIR$PREFIX", quote(path)) if is_installed else quote(path)

    if placement.copy_to:
        copy = f"cp {file} {place(placement.copy_to)}"
        folder = placement.copy_to.rpartition("/")[0]
        return [f"mkdir -p {place(folder or '.')}", copy] if folder or is_installed else [copy]
    words = [f"patch -Np{placement.strip} --batch"]
    if is_installed:
        words.append("--no-backup-if-mismatch")
    if is_installed or placement.dir:
        words.append(f"-d {place(placement.dir or '.')}")
    if patch.compressor:
        return [" ".join([f"{patch.compressor} -cd <{file} |", *words])]
    return [" ".join([*words, "-i", file])]


def _edit(edit: Edit) -> list[str]:
    if edit.is_pattern:
        function, texts = "_edit_pattern", (edit.find, sed_replacement(edit.replace))
    else:
        function, texts = "_edit", (edit.find, edit.replace)
    return writing.command(f"{function} {quote(edit.file)}", [quote(text) for text in texts])
