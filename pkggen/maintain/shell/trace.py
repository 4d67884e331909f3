"""Following a PKGBUILD's functions on paper, to list the commands that makepkg would run."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase

from pkggen.errors import PkggenError
from pkggen.maintain.shell import syntax
from pkggen.maintain.shell.conditions import decide, negated
from pkggen.maintain.shell.words import MAX_WORDS, UNKNOWN, expand, text_of

SRCDIR, PKGDIR = "/$srcdir", "/$pkgdir"
MAX_STEPS = 50_000

_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|\$\{[^}]*\}|\\.""")
_DECLARERS = ("export", "local", "declare", "readonly", "typeset")


@dataclass(frozen=True)
class Call:
    argv: tuple[str, ...]
    stdin: str | None  # The command reads this file.
    stdout: str | None
    folder: str
    phase: str  # It is prepare, build, or package_NAME.
    line: int
    comment: str
    certain: bool  # It is False under a condition that the text does not settle.

    def path(self, name: str) -> str:
        return _join(self.folder, name)


@dataclass(frozen=True)
class Trace:
    variables: dict[str, Sequence[str]]  # These are the values before any function runs.
    exports: list[tuple[str, str]]
    calls: list[Call]


def trace(text: str, packages: Iterable[str], files: Iterable[str]) -> Trace:
    """`files` are what $srcdir holds, for patterns to match."""
    reader = _Reader(sorted(files))
    try:
        reader.follow(syntax.parse(text))
        variables = dict(reader.variables)
        reader.enter("prepare", "prepare")
        reader.enter("build", "build")
        for name in packages:
            reader.variables["pkgname"] = [name]
            own = f"package_{name}"
            reader.enter(own if own in reader.functions else "package", own)
    except RecursionError as error:
        raise _too_involved() from error
    return Trace(variables, reader.exports, reader.calls)


def _too_involved() -> PkggenError:
    return PkggenError(
        "PKGBUILD: nests or repeats too much to be read without running it",
        "simplify it, or move it away to adopt only what .SRCINFO says",
    )


def _join(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))


class _Continue(Exception): ...


class _Break(Exception): ...


class _Return(Exception): ...


_JUMPS = {"continue": _Continue, "break": _Break, "return": _Return}


class _Reader:
    def __init__(self, files: Sequence[str]) -> None:
        self.variables: dict[str, Sequence[str]] = {"srcdir": [SRCDIR], "pkgdir": [PKGDIR]}
        self.variables |= {"startdir": [SRCDIR], "DESTDIR": [PKGDIR], "@": []}
        self.functions: dict[str, syntax.Node] = {}
        self.exports: list[tuple[str, str]] = []
        self.calls: list[Call] = []
        self._files = files
        self._folders = [SRCDIR]  # This is pushd's stack, which ends with the current folder.
        self._previous_folder = SRCDIR
        self._phase = ""
        self._certain = True
        self._comment = ""  # A comment above a call of a function goes to the first command in it.
        self._piped: str | None = None
        self._steps = 0

    def enter(self, function: str, phase: str) -> None:
        self._phase, self._folders = phase, [SRCDIR]
        self.follow(self.functions.get(function, syntax.Block(())))

    def follow(self, node: syntax.Node) -> None:
        with suppress(*_JUMPS.values()):
            self._walk(node)

    def _walk(self, node: syntax.Node) -> bool | None:
        """Whether the command succeeds, if that is known."""
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise _too_involved()
        match node:
            case syntax.Simple():
                return self._simple(node)
            case syntax.Block():
                return self._block(node)
            case syntax.Chain():
                return self._chain(node)
            case syntax.If():
                outcome = self._walk(node.test)
                self._walk_if(outcome, node.then)
                self._walk_if(negated(outcome), node.otherwise)
            case syntax.Loop():
                self._loop(node)
            case syntax.Case():
                self._case(node)
            case syntax.Function():
                self.functions[node.name] = node.body
        return None

    def _walk_if(self, wanted: bool | None, node: syntax.Node) -> bool | None:
        if wanted is not None:
            return self._walk(node) if wanted else None
        certain, self._certain = self._certain, False
        self.follow(node)
        self._certain = certain
        return None

    def _block(self, block: syntax.Block) -> bool | None:
        folders, variables, outcome = list(self._folders), self.variables, None
        if block.subshell:
            self.variables = dict(variables)
        try:
            for node in block.body:
                outcome = self._walk(node)
        finally:
            if block.subshell:
                self._folders, self.variables = folders, variables
        return outcome

    def _chain(self, chain: syntax.Chain) -> bool | None:
        outcome: bool | None = True
        for joint, node in chain.links:
            if joint == "|" and self.calls and self.calls[-1].argv[0] == "cat":
                self._piped = self.calls.pop().argv[-1]
            wanted = {"&&": outcome, "||": negated(outcome)}.get(joint, True)
            if wanted is not False:
                outcome = self._walk_if(wanted, node)
            self._piped = None
        return outcome

    def _loop(self, loop: syntax.Loop) -> None:
        with suppress(_Break):
            for value in self._arguments(loop.words) if loop.variable else [UNKNOWN]:
                self.variables[loop.variable] = [value]
                with suppress(_Continue):
                    self._walk_if(bool(loop.variable) or None, loop.body)

    def _case(self, case: syntax.Case) -> None:
        word = text_of(case.word, self.variables)
        for patterns, body in case.branches:
            if UNKNOWN in word:
                self._walk_if(None, body)
            elif any(fnmatchcase(word, text_of(each, self.variables)) for each in patterns):
                self._walk(body)
                return

    def _simple(self, command: syntax.Simple) -> bool | None:
        words = list(command.words)
        for assignment, items in command.arrays:
            name = assignment.rstrip("+=")
            kept = self.variables.get(name, []) if assignment.endswith("+=") else []
            self._set(name, [*kept, *self._arguments(items)][:MAX_WORDS])
        while words and syntax.ASSIGNMENT.fullmatch(words[0]):
            self._assign(words.pop(0))
        if not words:
            return True
        if words[0] in _DECLARERS:
            assigned = [self._assign(word) for word in words[1:]]
            if words[0] == "export":
                self.exports += filter(None, assigned)
            return True
        if words[0] == "!" and words[1:]:
            return negated(decide(words[1:], self.variables))
        if words[0] in _JUMPS:
            raise _JUMPS[words[0]]
        outcome = decide(words, self.variables)
        return self._run(self._arguments(words), command) if outcome is None else outcome

    def _assign(self, word: str) -> tuple[str, str] | None:
        if not (match := syntax.ASSIGNMENT.fullmatch(word)):
            return None
        name, adds, value = match.groups()
        if adds:
            value = f"${{{name}:-}}{value}"
        text = text_of(value, self.variables)
        self._set(name, [text])
        return name, text

    def _set(self, name: str, values: Sequence[str]) -> None:
        # Outside functions, a value that depends on the machine must not pass for a known one.
        self.variables[name] = values if self._certain or self._phase else [UNKNOWN]

    def _run(self, argv: Sequence[str], command: syntax.Simple) -> bool | None:
        if not argv:
            return None
        comment, self._comment = command.comment or self._comment, ""
        if argv[0] in self.functions:
            arguments, self.variables["@"], self._comment = self.variables["@"], argv[1:], comment
            self.follow(self.functions[argv[0]])
            self.variables["@"] = arguments
        elif argv[0] in ("cd", "pushd", "popd"):
            self._change_folder(argv[0], argv[-1])
            self._comment = comment
        else:
            stdin = text_of(command.stdin, self.variables) if command.stdin else self._piped
            stdout = command.stdout and text_of(command.stdout, self.variables)
            place = (self._folders[-1], self._phase, command.line)
            self.calls.append(Call(tuple(argv), stdin, stdout, *place, comment, self._certain))
        # makepkg stops if one of these fails, so what follows may count on them.
        return argv[0] in ("cd", "pushd", "popd", "patch", "cp", "mv", "mkdir", "echo") or None

    def _change_folder(self, verb: str, target: str) -> None:
        here = self._folders[-1]
        if verb == "popd":
            self._folders = self._folders[:-1] or self._folders
        else:
            new = self._previous_folder if target == "-" else _join(here, target)
            self._folders = [*self._folders[: None if verb == "pushd" else -1], new]
        self._previous_folder = here

    def _arguments(self, words: Iterable[str]) -> list[str]:
        found = []
        for word in words:
            is_pattern = bool({*"*?["} & {*_QUOTED.sub("", word)})
            for field in expand(word, self.variables):
                matches = self._matches(field) if is_pattern else []
                found += matches or [field]
        return found

    def _matches(self, path: str) -> list[str]:
        folder, pattern = posixpath.split(path)
        files = self._files if _join(self._folders[-1], folder) == SRCDIR else ()
        return [posixpath.join(folder, name) for name in files if fnmatchcase(name, pattern)]
