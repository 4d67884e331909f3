"""Step files made of a PKGBUILD's own lines.

A line stays as it was written, but for the paths that name its tree, since a step starts there.
"""

import posixpath
import re
import textwrap
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from pkggen.pkgbuild import usage
from pkggen.pkgbuild.bash.calls import Call, Passage
from pkggen.pkgbuild.bash.needs import Needs, assignment
from pkggen.pkgbuild.bash.shell import Value
from pkggen.pkgbuild.bash.values import SRCDIR, computed, shown, spelled, with_version
from pkggen.pkgbuild.moving import Mover
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.trees import Tree
from pkggen.plan.source import Archive, GitTag, Source
from pkggen.shell import bash

# The generated PKGBUILD has these too.
_DECLARED = ("pkgbase", "pkgname", "pkgver", "pkgrel", "epoch")


@dataclass(frozen=True)
class Block:
    """One passage, ready for a step."""

    text: str
    comment: str = ""
    variables: tuple[tuple[str, Value], ...] = ()  # those that it reads
    functions: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()  # those that it names


def block(
    calls: Sequence[Call],
    tree: Tree,
    reading: Reading,
    *,
    exported: Collection[str] = (),
    more: Sequence[str] = (),
) -> Block:
    """`calls` are those of one passage.

    `exported` are the variables that the step will have in any case, and `more` are words for
    the end of its Bazel command.
    """
    passage = calls[0].passage
    places = {name: _place(source) for name, source in reading.sources.items()}
    mover = Mover(tree, places)
    folder = _folder(calls, mover)
    text = _dedented(passage.statement.text)
    if more:
        text = re.sub(r"\bbuild\b", lambda verb: " ".join([verb[0], *more]), text, count=1)
    moved = _moved_words(calls, mover, folder)
    text = _replaced(text, moved)
    needs = Needs.of(
        "\n".join([text, *passage.conditions]), passage.variables, reading.script.functions
    )
    moves_about = any(word in ("cd", "pushd") for word, _, _ in passage.words)
    if folder != "." and not any(map(usage.is_export, calls)):
        text = "\n".join(["(", f"cd {spelled(folder)}", text, ")"])
    elif folder != "." or moves_about:
        entering = [f"cd {spelled(folder)}"] if folder != "." else []
        text = "\n".join(["pushd . >/dev/null", *entering, text, "popd >/dev/null"])
    if passage.conditions:
        text = f"if {mover.rooted(' && '.join(passage.conditions))}; then\n{text}\nfi"
    version = str(reading.plan.version)  # A step may outlast this release.
    variables = (
        (
            name,
            tuple(
                mover.rooted_value(with_version(item, version, computed("$VERSION")))
                for item in value
            ),
        )
        for name, value in needs.variables.items()
        if name not in (*_DECLARED, *exported)
    )
    words = shown(" ".join(word for call in calls for word in call.words))
    named = (
        s
        for name, s in reading.sources.items()
        if re.search(rf"(^|[/ =]){re.escape(name)}( |$)", words)
    )
    return Block(
        text=text,
        comment=calls[0].comment
        if calls[0].line == passage.statement.line
        else passage.statement.comment,
        variables=tuple(variables),
        functions=tuple(_replaced(_dedented(each), moved) for each in needs.functions),
        sources=tuple(s for s in named if s not in (reading.plan.source, reading.plan.bazel)),
    )


def unpacking(source: Archive) -> Block:
    """makepkg did this for the PKGBUILD that was read."""
    return Block(f'bsdtar -xf {spelled(_place(source))} -C "$srcdir"', sources=(source,))


def step_text(about: str, blocks: Iterable[Block]) -> str:
    known: dict[str, Value] = {}
    functions: list[str] = []
    paragraphs: list[list[str]] = [[]]
    for each in blocks:
        new = [(name, value) for name, value in each.variables if known.get(name) != value]
        declared = [("" if name == "@" else "local ") + assignment(name, v) for name, v in new]
        defined = [function for function in each.functions if function not in functions]
        known, functions = known | dict(new), functions + defined
        if each.comment or defined:
            paragraphs.append([])
        paragraphs[-1] += [*defined, *bash.comment(each.comment), *declared, each.text]
    return "\n".join([*bash.comment(about), "", *bash.paragraphs(*paragraphs)]) + "\n"


def _place(source: Source) -> str:
    """A download gets another name, which tells its content."""
    if source.url and not isinstance(source, GitTag):
        return computed("$SOURCE_" + re.sub("[^A-Z0-9]+", "_", source.name.upper()))
    return f"{SRCDIR}/{source.name}"


def _folder(calls: Sequence[Call], mover: Mover) -> str:
    """Where the passage is to run."""
    passage = calls[0].passage
    if (inside := mover.tree.inside(passage.folder)) is not None:
        return inside
    paths = (posixpath.normpath(posixpath.join(at, value)) for _, value, at in passage.words)
    is_about_the_tree = any(map(mover.tree.inside, paths))
    # What a $( ) prints for an export seldom depends on the folder.
    is_export = any(map(usage.is_export, calls)) and not any(usage.files_named(c) for c in calls)
    named = [usage.files_named(call) for call in calls]
    is_absolute = all(n is not None and all(name.startswith("/") for name in n) for n in named)
    return "." if is_about_the_tree or is_export or is_absolute else passage.folder


def _moved_words(calls: Sequence[Call], mover: Mover, folder: str) -> dict[str, str]:
    """The words to replace, each with its new spelling."""
    passage: Passage = calls[0].passage
    files = {name for call in calls for name in usage.files_named(call) or ()}
    pairs: dict[str, dict[str, str]] = {}
    for word, value, at in passage.words:
        new = folder if at == passage.folder else mover.tree.inside(at) or at
        pairs.setdefault(word, {})[value] = mover.word(value, at, new, is_file=value in files)
    return {
        word: " ".join(map(spelled, values.values()))
        for word, values in pairs.items()
        # A loop's variable has several values too, but one at a time.
        if any(old != new for old, new in values.items())
        and (len(values) == 1 or re.search(r"\{[^}]*,|\[@\]|[*?]", word))
    }


def _replaced(text: str, words: Mapping[str, str]) -> str:
    either = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return re.sub(rf"(?<![^\s(<>|&;])(?:{either})(?![^\s)<>|&;])", lambda m: words[m[0]], text)


def _dedented(text: str) -> str:
    """Its first line has lost its margin already. A here-document or a long string must stay."""
    first, *rest = text.split("\n")
    if not (rest and bash.can_indent([first, *rest])):
        return text
    margin = (
        "  " if first.endswith("\\") or not re.match(r"\s*(fi|done|esac|[})])", rest[-1]) else ""
    )
    return "\n".join([first, textwrap.indent(textwrap.dedent("\n".join(rest)), margin)])
