"""Step files made of a PKGBUILD's own lines.

A line stays as it was written, but for the paths that name its tree, since a step starts there.
"""

import re
import textwrap
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pkggen.bash import writing
from pkggen.bash.calls import Block
from pkggen.bash.needs import Needs, assignment
from pkggen.bash.shell import Value, join
from pkggen.bash.values import SRCDIR, computed, shown, spelled, with_version
from pkggen.pkgbuild.moving import Mover
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.trees import Tree
from pkggen.plan.source import Archive, GitSource, Source
from pkggen.trace import arguments, usage

# The generated PKGBUILD has these too.
_DECLARED = ("pkgbase", "pkgname", "pkgver", "pkgrel", "epoch")
_BAZEL_BUILD = re.compile(r"\bbazel\S*(?:[\s\\]+-\S+)*[\s\\]+build\b")


@dataclass(frozen=True)
class Snippet:
    """One block, ready for a step."""

    text: str
    comment: str = ""
    variables: tuple["Variable", ...] = ()  # those that it reads
    computes: tuple[tuple[str, Value], ...] = ()
    exports: bool = False
    functions: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()  # those that it names


class Variable(NamedTuple):
    name: str
    value: Value
    setter: Snippet | None  # the lines that compute the value, if any


@dataclass(frozen=True)
class Copier:
    """Makes snippets of the blocks that reach one tree."""

    reading: Reading
    tree: Tree

    def snippet(
        self, block: Block, exported: Collection[str] = (), targets: Sequence[str] = ()
    ) -> Snippet:
        """The step will have the `exported` variables in any case. Bazel gains the `targets`."""
        folder = self._folder(block)
        moved = self._moved_words(block, folder)
        text = _replaced(_dedented(block.statement.text), moved)
        text = _BAZEL_BUILD.sub(lambda start: " ".join([start[0], *targets]), text, count=1)
        text = _in_folder(text, folder, block)
        if block.is_in_a_helper and re.search(r"\breturn\b", text):
            # It ended the helper, and must not end the whole step.
            text = f'_part() {{\n{text}\n}}\n_part "$@"'
        if block.conditions:
            text = f"if {self._mover.rooted(' && '.join(block.conditions))}; then\n{text}\nfi"
        needs = Needs.of(text, block.variables, self.reading.pkgbuild.functions)
        variables = []
        for name, value in needs.variables.items():
            if name not in (*_DECLARED, *exported):
                setter = self._setter(block, name, exported)
                variables.append(Variable(name, self._value(value), setter))
        # A comment above a `cd` or a function's call has gone to the first command after it.
        comments = [block.statement.comment, *(call.comment for call in block.calls[:1])]
        return Snippet(
            text=text,
            comment=next(filter(None, comments), ""),
            variables=tuple(variables),
            computes=tuple((name, self._value(v)) for name, v in sorted(block.computes.items())),
            exports=any(map(usage.is_export, block.calls)),
            functions=tuple(_replaced(_dedented(each), moved) for each in needs.functions),
            sources=tuple(self._sources(block)),
        )

    @cached_property
    def _mover(self) -> Mover:
        return Mover(self.tree, {name: _place(s) for name, s in self.reading.sources.items()})

    def _value(self, value: Value) -> Value:
        """A step may outlast this release."""
        version, variable = str(self.reading.trace.version), computed("$VERSION")
        return tuple(with_version(self._mover.rooted_value(v), version, variable) for v in value)

    def _setter(self, block: Block, name: str, exported: Collection[str]) -> Snippet | None:
        """The lines that compute a variable, if they do nothing else."""
        setter = block.setters.get((name, block.variables[name]))
        if not setter:
            return None
        if not usage.is_quiet(tuple(call for call in setter.calls if not call.depth)):
            return None
        return self.snippet(setter, exported)

    def _sources(self, block: Block) -> Iterator[Source]:
        trace, words = self.reading.trace, " ".join(shown(each.value) for each in block.arguments)
        for name, source in self.reading.sources.items():
            is_named = re.search(rf"(^|[/ =]){re.escape(name)}($|[/ ])", words)
            if is_named and source not in (trace.main, trace.bazel):
                yield source

    def _folder(self, block: Block) -> str:
        """Where the block is to run: at the top of the tree, unless it needs its own folder."""
        if (inside := self.tree.inside(block.folder)) is not None:
            return inside
        if any(self.tree.inside(join(at, value)) for _, value, at in block.arguments):
            return "."
        # What a $( ) prints for a variable seldom depends on the folder.
        named = [arguments.files_named(call) for call in block.calls if not call.depth]
        if all(names is not None and all(n.startswith("/") for n in names) for names in named):
            return "."
        return block.folder

    def _moved_words(self, block: Block, folder: str) -> dict[str, str]:
        """The words to replace, each with its new spelling."""
        files = {name for call in block.calls for name in arguments.files_named(call) or ()}
        pairs: dict[str, dict[str, str]] = {}
        for word, value, at in block.arguments:
            new = folder
            if at != block.folder:  # The block has changed its folder.
                new = self.tree.inside(at) or at
            moved = self._mover.word(value, at, new, is_file=value in files)
            pairs.setdefault(word, {})[value] = moved
        moved_words = {}
        for word, values in pairs.items():
            # A loop's variable has several values too, but one at a time.
            has_one_meaning = len(values) == 1 or re.search(r"\{[^}]*,|\[@\]|[*?]", word)
            if has_one_meaning and any(old != new for old, new in values.items()):
                moved_words[word] = " ".join(map(spelled, values.values()))
        return moved_words


def unpacking(source: Archive) -> Snippet:
    """makepkg did this for the PKGBUILD that was read."""
    return Snippet(f'bsdtar -xf {spelled(_place(source))} -C "$srcdir"', sources=(source,))


def step_text(snippets: Iterable[Snippet], about: str = "") -> str:
    known: dict[str, Value] = {}
    functions: list[str] = []
    paragraphs: list[list[str]] = [[]]

    def add(snippet: Snippet) -> None:
        declared = []
        for name, value, setter in snippet.variables:
            if known.get(name) == value:
                continue
            if setter:
                add(setter)
            elif name == "@":
                declared.append(assignment(name, value))
            else:
                declared.append(f"local {assignment(name, value)}")
            known[name] = value
        defined = [function for function in snippet.functions if function not in functions]
        if snippet.comment or defined:
            paragraphs.append([])
        paragraphs[-1] += [*defined, *writing.comment(snippet.comment), *declared, snippet.text]
        functions.extend(defined)
        known.update(snippet.computes)

    for each in snippets:
        add(each)
    return "\n".join(writing.paragraphs(writing.comment(about), *paragraphs)) + "\n"


def _place(source: Source) -> str:
    """A download gets another name, which tells its content."""
    if source.url and not isinstance(source, GitSource):
        return computed("$SOURCE_" + re.sub("[^A-Z0-9]+", "_", source.name.upper()))
    return f"{SRCDIR}/{source.name}"


def _in_folder(text: str, folder: str, block: Block) -> str:
    """The step goes on at the top of the tree afterwards, with whatever the block has set."""
    if folder == "." and not any(word in ("cd", "pushd") for word, _, _ in block.arguments):
        return text
    entering = [f"cd {spelled(folder)}"] if folder != "." else []
    if block.computes or any(map(usage.is_export, block.calls)):
        return "\n".join(["pushd . >/dev/null", *entering, text, "popd >/dev/null"])
    return "\n".join(["(", *entering, text, ")"])


def _replaced(text: str, words: Mapping[str, str]) -> str:
    either = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return re.sub(rf"(?<![^\s(<>|&;])(?:{either})(?![^\s)<>|&;])", lambda m: words[m[0]], text)


def _dedented(text: str) -> str:
    """Its first line has lost its margin already. A here-document or a long string must stay."""
    first, *rest = text.split("\n")
    if not (rest and writing.can_indent([first, *rest])):
        return text
    ends_a_compound = re.match(r"\s*(fi|done|esac|[})])", rest[-1])
    margin = "" if ends_a_compound and not first.endswith("\\") else "  "
    return "\n".join([first, textwrap.indent(textwrap.dedent("\n".join(rest)), margin)])
