"""Following a PKGBUILD's functions on paper, to list the commands that makepkg would run.

A branch that the text decides is taken or left. Any other is followed both ways, and its commands
carry the condition.
"""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from pkggen.bash import builtins, outcomes, patterns, syntax
from pkggen.bash.calls import Call, Passage, joined
from pkggen.bash.conditions import decide, is_test
from pkggen.bash.needs import Needs
from pkggen.bash.outcomes import Outcome, negated
from pkggen.bash.shell import Shell, Value, either, join
from pkggen.bash.values import SRCDIR, STARTDIR, bounded, computed, is_known, spelled
from pkggen.bash.words import Expander

MAX_STEPS = 20_000
MAX_VARIABLES = 1000

_NOTHING = syntax.Block(())


class TooInvolved(Exception):
    """The text nests or repeats too much to be followed."""


class _Jump(Exception):
    """`kind` is return, continue or break; or exit, which ends the build."""

    def __init__(self, kind: str) -> None:
        self.kind = kind


@dataclass(frozen=True)
class _Context:
    """What a command takes from the compound ones around it."""

    passage: Passage
    line: int = 0
    is_whole: bool = False  # whether the passage holds the commands inside it too
    conditions: tuple[str, ...] = ()
    redirections: syntax.Redirections = ()
    may_fail: bool = False
    depth: int = 0
    frame: builtins.Frame | None = None


class Tracer:
    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        self.phase = ""
        self.files: Collection[str] = ()  # those in $srcdir that a pattern can be known to match
        self.programs: Collection[str] = ()  # functions to list as calls, and not to follow
        self.functions: dict[str, syntax.Statement] = {}
        self.calls: list[Call] = []
        self.lines: dict[tuple[str, str], int] = {}  # by phase and variable: where it was last set
        self.deciding: set[str] = set()  # the words of the tests that the text has decided
        self._context = _Context(Passage(syntax.Statement(_NOTHING, "", 0), SRCDIR, (), {}))
        # By their kind: the jumps that may have been taken, each with its condition and its shell.
        self._jumps: dict[str, tuple[tuple[str, Shell], ...]] = {}
        self._comment = ""  # A comment above a call of a function goes to the first command in it.
        self._setters: dict[tuple[str, Value], Passage] = {}
        self._is_piped = False
        self._steps = 0

    def follow(self, node: syntax.Node) -> None:
        try:
            with suppress(_Jump):
                self._walk(node)
        except RecursionError:
            raise TooInvolved from None
        self._jumps = {}

    def enter(self, function: str, phase: str) -> None:
        """As makepkg does: in $srcdir, with no arguments."""
        self.phase, self.shell.folders = phase, (SRCDIR,)
        if function in self.functions:
            self.follow(syntax.Simple((function,), ()))

    @property
    def expander(self) -> Expander:
        return Expander(self.shell, self._output_of, self._matches)

    @property
    def _conditions(self) -> tuple[str, ...]:
        not_taken = (str(negated(when)) for each in self._jumps.values() for when, _ in each)
        return (*not_taken, *self._context.conditions)

    @contextmanager
    def _with(self, **changes: Any) -> Iterator[None]:
        outer, self._context = self._context, replace(self._context, **changes)
        try:
            yield
        finally:
            self._context = outer

    @contextmanager
    def _subshell(self) -> Iterator[None]:
        outer, jumps, self.shell = self.shell, dict(self._jumps), self.shell.copy()
        with suppress(_Jump):
            yield
        self.shell, self._jumps = outer, jumps

    @contextmanager
    def _until(self, kind: str) -> Iterator[None]:
        """A jump of that kind lands at the end of this."""
        outer = self._jumps.get(kind, ())
        try:
            yield
        except _Jump as jump:
            if jump.kind != kind:
                raise
        finally:
            for when, shell in reversed(self._jumps.get(kind, ())[len(outer) :]):
                self.shell = either(when, shell, self.shell)
            self._jumps[kind] = outer

    def _statement(self, statement: syntax.Statement) -> Outcome:
        self._comment = statement.comment or self._comment
        if isinstance(statement.node, syntax.Function):
            self.functions[statement.node.name], self._comment = statement, ""
        if self._context.is_whole:
            with self._with(line=statement.line):
                return self._walk(statement.node)
        shell, first = self.shell, len(self.calls)
        passage = Passage(
            statement, shell.folder, self._conditions, {**shell.variables}, self._setters
        )
        try:
            with self._with(passage=passage, line=statement.line):
                outcome = self._walk(statement.node)
        finally:
            passage.calls.extend(self.calls[first:])
        for pair in self.shell.variables.items() - passage.variables.items():
            # A statement inside this one may have set it, and is then less to move.
            if not is_known(*pair[1]) and self._setters.get(pair) is passage.setters.get(pair):
                self._setters = {**self._setters, pair: passage}
                passage.computes[pair[0]] = pair[1]
        return outcome

    def _walk(self, node: syntax.Node) -> Outcome:
        self._steps += 1
        if self._steps > MAX_STEPS or len(self.shell.variables) > MAX_VARIABLES:
            raise TooInvolved
        match node:
            case syntax.Simple():
                return self._simple(node)
            case syntax.Block(is_subshell=True):
                with self._subshell():
                    return self._walk(syntax.Block(node.body))
            case syntax.Block():
                return [True, *map(self._statement, node.body)][-1]
            case syntax.Redirected():
                with self._with(is_whole=True, redirections=self._redirections(node.redirections)):
                    return self._walk(node.body)
            case syntax.Pipeline():
                return self._pipeline(node)
            case syntax.Not():
                return negated(self._test(syntax.Block((node.command,))))
            case syntax.AndOr():
                return self._and_or(node)
            case syntax.If():
                return self._branch(self._test(node.test), node.then, node.otherwise)
            case syntax.For():
                self._for(node)
            case syntax.While():
                self._test(node.test)
                self._undecided_loop("; ".join(each.text for each in node.test.body), node.body)
            case syntax.Case():
                return self._case(node)
        return True

    def _pipeline(self, pipeline: syntax.Pipeline) -> Outcome:
        first = len(self.calls)
        for number, command in enumerate(pipeline.commands):
            with self._with(is_whole=True), self._subshell():
                self._is_piped = number > 0
                self._statement(command)
        self._is_piped = False
        return bounded(joined(self._since(first)))

    def _since(self, first: int) -> list[Call]:
        """Those inside a further $( ) are left out, as they stand in the others' arguments."""
        return [call for call in self.calls[first:] if call.depth == self._context.depth]

    def _test(self, test: syntax.Block) -> Outcome:
        with self._with(is_whole=True, may_fail=True):
            return self._walk(test)

    def _and_or(self, node: syntax.AndOr) -> Outcome:
        left, right = syntax.Block((node.left,)), syntax.Block((node.right,))
        if node.operator == "&&":
            first = self._walk(left) if outcomes.is_sure(node.left.node) else self._test(left)
            second = self._branch(first, right, _NOTHING)
            return second if first is True else first and second and f"{first} && {second}"
        if outcomes.gives_up(node.right.node):
            # makepkg would stop there in any case, so this is just the command on the left.
            return self._walk(left) is not False or self._walk(right)
        first = self._test(left)
        second = self._branch(negated(first), right, _NOTHING)
        return second if first is False else True in (first, second) or f"{first} || {second}"

    def _branch(self, outcome: Outcome, then: syntax.Node, otherwise: syntax.Node) -> Outcome:
        if isinstance(outcome, bool):
            return self._walk(then if outcome else otherwise)
        before, shells, results = self.shell, [], []
        for condition, node in ((outcome, then), (str(negated(outcome)), otherwise)):
            self.shell, conditions = before.copy(), (*self._context.conditions, condition)
            try:
                with self._with(is_whole=True, conditions=conditions):
                    results.append(self._walk(node))
                shells.append(self.shell)
            except _Jump as jump:
                if jump.kind != "exit":
                    taken = (" && ".join(conditions), self.shell)
                    self._jumps[jump.kind] = (*self._jumps.get(jump.kind, ()), taken)
        self.shell = either(outcome, *shells) if shells[1:] else next(iter(shells), before)
        return next((result for result in results if result is not True), True)

    def _for(self, loop: syntax.For) -> None:
        values = self._arguments(loop.words)
        if not is_known(*values):
            self.shell.forget(loop.variable)
            self._undecided_loop(f": {' '.join(map(spelled, values))}", loop.body)
            return
        with self._until("break"):
            for value in values:
                self.shell.set(loop.variable, [value])
                with self._until("continue"):
                    self._walk(loop.body)

    def _undecided_loop(self, condition: str, body: syntax.Block) -> None:
        with self._until("break"), self._until("continue"):
            self._branch(condition, body, _NOTHING)

    def _case(self, case: syntax.Case) -> Outcome:
        if not case.branches:
            return True
        (choices, body), *others = case.branches
        word = self.expander.text(case.word)
        outcome: Outcome
        try:
            wanted = map(self.expander.pattern, choices)
            outcome = "*" in choices or any(patterns.matches(word, each) for each in wanted)
            self.deciding.update(re.findall(r"\w+", case.word))
        except patterns.Undecided:
            outcome = f"[[ {spelled(word)} == @({'|'.join(choices)}) ]]"
        return self._branch(outcome, body, syntax.Case(case.word, tuple(others)))

    def _simple(self, command: syntax.Simple) -> Outcome:
        words, leading = list(command.words), []
        while words and builtins.is_assignment(words[0]):
            leading.append(words.pop(0))
        plain = [word for word in words if isinstance(word, str)]
        if not plain and not command.redirections:
            return self._set([builtins.assign(word, self.expander) for word in leading])
        if plain and plain[0] in builtins.DECLARERS:
            return self._set(list(builtins.declare(words, self.expander, self._context.frame)))
        if plain and is_test(plain[0]):
            self._arguments(plain)
            if isinstance(outcome := decide(plain, self.expander), bool):
                self.deciding.update(re.findall(r"\w+", " ".join(plain)))
            return outcome
        env = self.shell.env
        argv = self._arguments(plain) or [":"]
        self._set([name for name, value in self.shell.env.items() if value != env.get(name)])
        redirections = self._redirections(command.redirections)
        if argv[0] in self.functions and argv[0] not in self.programs:
            is_whole = self._context.is_whole or bool(leading or command.redirections)
            with self._with(is_whole=is_whole, redirections=redirections):
                return self._function(argv, leading)
        if (changed := builtins.change(argv, self.shell)) is not None:
            return self._set(changed)
        assignments = [self.expander.text(word) for word in leading if isinstance(word, str)]
        return self._run(argv, assignments, redirections)

    def _arguments(self, words: Sequence[str]) -> list[str]:
        """Expand the words, and have their passage remember what each gave."""
        found = [(word, value) for word in words for value in self.expander.fields([word])]
        self._context.passage.words.extend((*pair, self.shell.folder) for pair in found)
        return [value for _, value in found]

    def _redirections(self, given: syntax.Redirections) -> syntax.Redirections:
        own = (
            (operator, word if operator == "<<" else " ".join(self._arguments([word])))
            for operator, word in given
        )
        return (*self._context.redirections, *own)

    def _set(self, names: Sequence[str]) -> bool:
        for name in names:
            self.lines[self.phase, name] = self._context.line
            value = self.shell.variables.get(name)
            if name in self.shell.exported and value is not None:
                self._record(["export", f"{name}={value[0]}"] if value else ["unset", name])
        if names:
            self._comment = ""
        return True

    def _function(self, argv: Sequence[str], leading: Sequence[str | syntax.Array]) -> Outcome:
        definition = self.functions[argv[0]].node
        assert isinstance(definition, syntax.Function)
        frame: builtins.Frame = {"@": self.shell.variables.get("@")}
        list(builtins.declare(["local", "-x", *leading], self.expander, frame))
        self.shell.set("@", argv[1:])
        outcome: Outcome = " ".join(map(spelled, argv))
        with self._until("return"), self._with(frame=frame):
            last = self._walk(definition.body)
            outcome = outcome if self._jumps.get("return") else last
        for name, hidden in frame.items():
            self.shell.variables.pop(name, None)
            if hidden is not None:
                self.shell.set(name, hidden)
        return outcome

    def _run(
        self, argv: list[str], assignments: Sequence[str], redirections: syntax.Redirections
    ) -> Outcome:
        if argv[0] in ("return", "continue", "break", "exit"):
            is_failure = argv[0] == "return" and argv[1:] not in ([], ["0"])
            raise _Jump("exit" if is_failure and not self._context.may_fail else argv[0])
        call = self._record(argv, assignments, redirections)
        if argv[0] in ("cd", "pushd", "popd"):
            self.shell.change_folder(argv[0], argv[-1])
            self._comment = call.comment
        return outcomes.outcome_of(call)

    def _record(
        self,
        argv: Sequence[str],
        assignments: Sequence[str] = (),
        redirections: syntax.Redirections = (),
    ) -> Call:
        call = Call(
            argv=tuple(argv),
            assignments=tuple(assignments),
            redirections=redirections,
            env=self.shell.env,
            folder=self.shell.folder,
            phase=self.phase,
            line=self._context.line,
            comment=self._comment,
            passage=self._context.passage,
            conditions=self._conditions,
            may_fail=self._context.may_fail,
            is_piped=self._is_piped,
            depth=self._context.depth,
        )
        self.calls.append(call)
        self._comment, self._is_piped = "", False
        return call

    def _output_of(self, text: str) -> str:
        """What $(TEXT) gives: as a rule its commands, with variables and functions filled in."""
        first, conditions, outer = len(self.calls), self._conditions, self._context
        kept, self._is_piped = (self._comment, self._is_piped), False
        with self._with(is_whole=True, redirections=(), may_fail=False, depth=outer.depth + 1):
            with self._subshell():
                self._walk(syntax.parse(text, outer.line))
            calls = self._since(first)
        self._comment, self._is_piped = kept
        if calls and all(call.conditions == conditions and not call.may_fail for call in calls):
            return outcomes.output_of(calls)
        needs = Needs.of(text, self.shell.variables, self.functions)
        return bounded(computed(f"$({'; '.join([*needs.lines(), text])})"))

    def _matches(self, pattern: str) -> list[str]:
        folder, name = posixpath.split(pattern)
        if name != "*" and join(self.shell.folder, folder) in (SRCDIR, STARTDIR):
            with suppress(patterns.Undecided):
                names = sorted(file for file in self.files if patterns.matches(file, name))
                return [posixpath.join(folder, each) for each in names]
        return []
