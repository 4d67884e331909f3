"""Step files made of a PKGBUILD's own lines.

A line stays as it was written, but for the paths that name its tree, since a step starts there.
"""

import re
import textwrap
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from pkggen.bash import writing
from pkggen.bash.calls import Block
from pkggen.bash.needs import Needs, assignment
from pkggen.bash.shell import Value, join
from pkggen.bash.values import SRCDIR, computed, shown, spelled, with_version
from pkggen.pkgbuild import usage
from pkggen.pkgbuild.moving import Mover
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.trees import Tree
from pkggen.plan.source import Archive, GitSource, Source

# The generated PKGBUILD has these too.
_DECLARED = ("pkgbase", "pkgname", "pkgver", "pkgrel", "epoch")
_BAZEL_BUILD = re.compile(r"\bbazel\S*(?:[\s\\]+-\S+)*[\s\\]+build\b")


@dataclass(frozen=True)
class Snippet:
    """One block, ready for a step."""

    text: str
    comment: str = ""
    # Those that it reads, each with its value, and with the snippet that computes that, if any.
    variables: tuple[tuple[str, Value, "Snippet | None"], ...] = ()
    computes: tuple[tuple[str, Value], ...] = ()
    exports: bool = False
    functions: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()  # those that it names


@dataclass(frozen=True)
class Carrier:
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
        if block.conditions:
            text = f"if {self._mover.rooted(' && '.join(block.conditions))}; then\n{text}\nfi"
        needs = Needs.of(text, block.variables, self.reading.script.functions)
        # A comment above a `cd` or a function's call has gone to the first command after it.
        comments = [block.statement.comment, *(call.comment for call in block.calls[:1])]
        return Snippet(
            text=text,
            comment=next(filter(None, comments), ""),
            variables=tuple(
                (name, self._value(value), self._setter(block, name, exported))
                for name, value in needs.variables.items()
                if name not in (*_DECLARED, *exported)
            ),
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
        version, variable = str(self.reading.plan.version), computed("$VERSION")
        return tuple(with_version(self._mover.rooted_value(v), version, variable) for v in value)

    def _setter(self, block: Block, name: str, exported: Collection[str]) -> Snippet | None:
        """The lines that compute a variable, if they do nothing else."""
        setter = block.setters.get((name, block.variables[name]))
        if not setter or not all(map(usage.is_quiet, usage.pipes(setter.calls))):
            return None
        return self.snippet(setter, exported)

    def _sources(self, block: Block) -> Iterator[Source]:
        plan, words = self.reading.plan, " ".join(shown(value) for _, value, _ in block.arguments)
        for name, source in self.reading.sources.items():
            is_named = re.search(rf"(^|[/ =]){re.escape(name)}($|[/ ])", words)
            if is_named and source not in (plan.source, plan.bazel):
                yield source

    def _folder(self, block: Block) -> str:
        """Where the block is to run: at the top of the tree, unless it needs its own folder."""
        if (inside := self.tree.inside(block.folder)) is not None:
            return inside
        if any(self.tree.inside(join(at, value)) for _, value, at in block.arguments):
            return "."
        # What a $( ) prints for a variable seldom depends on the folder.
        named = [usage.files_named(call) for call in block.calls if not call.depth]
        if all(names is not None and all(n.startswith("/") for n in names) for names in named):
            return "."
        return block.folder

    def _moved_words(self, block: Block, folder: str) -> dict[str, str]:
        """The words to replace, each with its new spelling."""
        files = {name for call in block.calls for name in usage.files_named(call) or ()}
        pairs: dict[str, dict[str, str]] = {}
        for word, value, at in block.arguments:
            new = folder if at == block.folder else self.tree.inside(at) or at
            moved = self._mover.word(value, at, new, is_file=value in files)
            pairs.setdefault(word, {})[value] = moved
        return {
            word: " ".join(map(spelled, values.values()))
            for word, values in pairs.items()
            if any(old != new for old, new in values.items())
            # A loop's variable has several values too, but one at a time.
            if len(values) == 1 or re.search(r"\{[^}]*,|\[@\]|[*?]", word)
        }


def unpacking(source: Archive) -> Snippet:
    """makepkg did this for the PKGBUILD that was read."""
    return Snippet(f'bsdtar -xf {spelled(_place(source))} -C "$srcdir"', sources=(source,))


def step_text(about: str, snippets: Iterable[Snippet]) -> str:
    known: dict[str, Value] = {}
    functions: list[str] = []
    paragraphs: list[list[str]] = [[]]

    def add(snippet: Snippet) -> None:
        declared = []
        for name, value, setter in snippet.variables:
            if known.get(name) != value and setter:
                add(setter)
            elif known.get(name) != value:
                declared.append(("" if name == "@" else "local ") + assignment(name, value))
            known[name] = value
        defined = [function for function in snippet.functions if function not in functions]
        if snippet.comment or defined:
            paragraphs.append([])
        paragraphs[-1] += [*defined, *writing.comment(snippet.comment), *declared, snippet.text]
        functions.extend(defined)
        known.update(snippet.computes)

    for each in snippets:
        add(each)
    return "\n".join([*writing.comment(about), "", *writing.paragraphs(*paragraphs)]) + "\n"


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
    margin = (
        "  " if first.endswith("\\") or not re.match(r"\s*(fi|done|esac|[})])", rest[-1]) else ""
    )
    return "\n".join([first, textwrap.indent(textwrap.dedent("\n".join(rest)), margin)])
