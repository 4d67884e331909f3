"""Following a script without running it, to list the commands that bash would run.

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
from pkggen.bash.calls import Argument, Block, Call, joined
from pkggen.bash.conditions import decide, is_test
from pkggen.bash.jumps import Jump, Kind, PossibleJump
from pkggen.bash.needs import Needs
from pkggen.bash.outcomes import Outcome, negated
from pkggen.bash.parser import parse
from pkggen.bash.shell import Shell, Value, after_branch, join
from pkggen.bash.syntax import NOTHING, Group, Statement
from pkggen.bash.values import SRCDIR, STARTDIR, bounded, computed, is_known, spelled
from pkggen.bash.words import Expander

MAX_STEPS = 20_000
MAX_VARIABLES = 1000


class TooInvolved(Exception):
    """The text nests or repeats too much to be followed."""


@dataclass(frozen=True)
class _Context:
    """What a command takes from the compound ones around it."""

    block: Block
    line: int = 0
    is_one_block: bool = False  # whether the commands inside belong to this block too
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
        self.functions: dict[str, Statement] = {}
        self.calls: list[Call] = []
        self.lines: dict[tuple[str, str], int] = {}  # by phase and variable: where it was last set
        self.deciding: set[str] = set()  # the words of the tests that the text has decided
        self._context = _Context(Block(Statement(NOTHING, "", 0), SRCDIR, (), {}))
        self._jumps: tuple[PossibleJump, ...] = ()  # those that have not landed yet
        self._comment = ""  # A comment above a call of a function goes to the first command in it.
        self._setters: dict[tuple[str, Value], Block] = {}
        self._is_piped = False
        self._steps = 0

    def follow(self, node: syntax.Node) -> None:
        try:
            with suppress(Jump):
                self._walk(node)
        except RecursionError:
            raise TooInvolved from None
        self._jumps = ()

    def enter(self, function: str, phase: str) -> None:
        """Call a function as makepkg does: in $srcdir, with no arguments."""
        self.phase, self.shell.folders = phase, (SRCDIR,)
        if function in self.functions:
            self.follow(syntax.Simple((function,), ()))

    @property
    def expander(self) -> Expander:
        return Expander(self.shell, self._output_of, self._matches)

    @property
    def _conditions(self) -> tuple[str, ...]:
        not_taken = [str(negated(jump.condition)) for jump in self._jumps]
        return (*not_taken, *self._context.conditions)

    @contextmanager
    def _with(self, **changes: Any) -> Iterator[None]:
        outer = self._context
        self._context = replace(outer, **changes)
        try:
            yield
        finally:
            self._context = outer

    @contextmanager
    def _subshell(self) -> Iterator[None]:
        shell, jumps = self.shell, self._jumps
        self.shell = shell.copy()
        with suppress(Jump):
            yield
        self.shell, self._jumps = shell, jumps

    @contextmanager
    def _landing(self, kind: Kind) -> Iterator[None]:
        """A jump of that kind lands at the end of this."""
        count = len(self._jumps)
        try:
            yield
        except Jump as jump:
            if jump.kind != kind:
                raise
        finally:
            earlier, later = self._jumps[:count], self._jumps[count:]
            for possible in reversed(later):
                if possible.kind == kind:
                    self.shell = after_branch(possible.condition, possible.shell, self.shell)
            self._jumps = (*earlier, *(possible for possible in later if possible.kind != kind))

    def _statement(self, statement: Statement) -> Outcome:
        self._comment = statement.comment or self._comment
        if isinstance(statement.node, syntax.Function):
            self.functions[statement.node.name] = statement
            self._comment = ""
        if self._context.is_one_block:
            with self._with(line=statement.line):
                return self._walk(statement.node)
        variables, first = dict(self.shell.variables), len(self.calls)
        block = Block(statement, self.shell.folder, self._conditions, variables, self._setters)
        try:
            with self._with(block=block, line=statement.line):
                outcome = self._walk(statement.node)
        finally:
            block.calls.extend(self.calls[first:])
        self._note_computed_values(block)
        return outcome

    def _note_computed_values(self, block: Block) -> None:
        for name, value in self.shell.variables.items() - block.variables.items():
            # A statement inside this one may have set it, and is then less to copy.
            is_set_inside = self._setters.get((name, value)) is not block.setters.get((name, value))
            if not (is_known(*value) or is_set_inside):
                self._setters = {**self._setters, (name, value): block}
                block.computes[name] = value

    def _walk(self, node: syntax.Node) -> Outcome:
        self._steps += 1
        if self._steps > MAX_STEPS or len(self.shell.variables) > MAX_VARIABLES:
            raise TooInvolved
        match node:
            case syntax.Simple():
                return self._simple(node)
            case syntax.Group():
                return self._group(node)
            case syntax.Subshell():
                with self._subshell():
                    return self._walk(node.body)
            case syntax.Redirected():
                redirections = self._redirections(node.redirections)
                with self._with(is_one_block=True, redirections=redirections):
                    return self._walk(node.body)
            case syntax.Pipeline():
                return self._pipeline(node)
            case syntax.Not():
                return negated(self._test(Group((node.command,))))
            case syntax.AndOr(operator="&&"):
                return self._and(node)
            case syntax.AndOr():
                return self._or(node)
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

    def _group(self, group: Group) -> Outcome:
        outcome: Outcome = True
        for statement in group.body:
            outcome = self._statement(statement)
        return outcome

    def _pipeline(self, pipeline: syntax.Pipeline) -> Outcome:
        first = len(self.calls)
        for number, command in enumerate(pipeline.commands):
            with self._with(is_one_block=True), self._subshell():
                self._is_piped = number > 0
                self._statement(command)
        self._is_piped = False
        return bounded(joined(self._calls_since(first)))

    def _calls_since(self, first: int) -> list[Call]:
        """Those inside a further $( ) are left out, as they stand in the others' arguments."""
        return [call for call in self.calls[first:] if call.depth == self._context.depth]

    def _test(self, test: Group) -> Outcome:
        with self._with(is_one_block=True, may_fail=True):
            return self._walk(test)

    def _and(self, node: syntax.AndOr) -> Outcome:
        left, right = Group((node.left,)), Group((node.right,))
        first = self._walk(left) if outcomes.is_sure(node.left.node) else self._test(left)
        return outcomes.both(first, self._branch(first, right, NOTHING))

    def _or(self, node: syntax.AndOr) -> Outcome:
        left, right = Group((node.left,)), Group((node.right,))
        if outcomes.gives_up(node.right.node):
            # makepkg would stop there in any case, so this is just the command on the left.
            if self._walk(left) is False:
                return self._walk(right)
            return True
        first = self._test(left)
        return outcomes.either(first, self._branch(negated(first), right, NOTHING))

    def _branch(self, outcome: Outcome, then: syntax.Node, otherwise: syntax.Node) -> Outcome:
        if isinstance(outcome, bool):
            return self._walk(then if outcome else otherwise)
        before = self.shell
        shells, results = [], []  # of the sides that come to their end
        for condition, node in ((outcome, then), (str(negated(outcome)), otherwise)):
            self.shell = before.copy()
            conditions = (*self._context.conditions, condition)
            try:
                with self._with(is_one_block=True, conditions=conditions):
                    results.append(self._walk(node))
                shells.append(self.shell)
            except Jump as jump:
                if jump.kind != "exit":
                    self._jumps += (PossibleJump(jump.kind, " && ".join(conditions), self.shell),)
        if len(shells) == 2:
            self.shell = after_branch(outcome, *shells)
        else:
            self.shell = shells[0] if shells else before
        return next((result for result in results if result is not True), True)

    def _for(self, loop: syntax.For) -> None:
        values = self._arguments(loop.words)
        if not is_known(*values):
            self.shell.forget(loop.variable)
            self._undecided_loop(f": {' '.join(map(spelled, values))}", loop.body)
            return
        with self._landing("break"):
            for value in values:
                self.shell.set(loop.variable, [value])
                with self._landing("continue"):
                    self._walk(loop.body)

    def _undecided_loop(self, condition: str, body: Group) -> None:
        with self._landing("break"), self._landing("continue"):
            self._branch(condition, body, NOTHING)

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
        words = list(command.words)
        assignments = []
        while words and builtins.is_assignment(words[0]):
            assignments.append(words.pop(0))
        plain = [word for word in words if isinstance(word, str)]
        if not plain and not command.redirections:
            self._note_set([builtins.assign(word, self.expander) for word in assignments])
            return True
        if plain and plain[0] in builtins.DECLARERS:
            self._note_set(builtins.declare(words, self.expander, self._context.frame))
            return True
        if plain and is_test(plain[0]):
            return self._condition(plain)
        return self._command(plain, assignments, command.redirections)

    def _condition(self, words: Sequence[str]) -> Outcome:
        self._arguments(words)
        outcome = decide(words, self.expander)
        if isinstance(outcome, bool):
            self.deciding.update(re.findall(r"\w+", " ".join(words)))
        return outcome

    def _command(
        self, words: Sequence[str], leading: Sequence[builtins.Word], given: syntax.Redirections
    ) -> Outcome:
        """`leading` are the assignments before its name, and `given` its own redirections."""
        env = self.shell.env
        argv = self._arguments(words) or [":"]
        # A word like ${NAME:=value} may have set a variable.
        self._note_set([name for name, value in self.shell.env.items() if value != env.get(name)])
        redirections = self._redirections(given)
        if argv[0] in self.functions and argv[0] not in self.programs:
            is_one_block = self._context.is_one_block or bool(leading or given)
            with self._with(is_one_block=is_one_block, redirections=redirections):
                return self._function(argv, leading)
        if (changed := builtins.change(argv, self.shell)) is not None:
            self._note_set(changed)
            return True
        assignments = [self.expander.text(word) for word in leading if isinstance(word, str)]
        return self._run(argv, assignments, redirections)

    def _arguments(self, words: Sequence[str]) -> list[str]:
        """Expand the words, and have their block remember what each gave."""
        values = []
        for word in words:
            for value in self.expander.fields([word]):
                self._context.block.arguments.append(Argument(word, value, self.shell.folder))
                values.append(value)
        return values

    def _redirections(self, given: syntax.Redirections) -> syntax.Redirections:
        redirections = list(self._context.redirections)
        for operator, word in given:
            target = word if operator == "<<" else " ".join(self._arguments([word]))
            redirections.append((operator, target))
        return tuple(redirections)

    def _note_set(self, names: Sequence[str]) -> None:
        """Remember where the variables were set. One that programs see is listed as a call."""
        for name in names:
            self.lines[self.phase, name] = self._context.line
            value = self.shell.variables.get(name)
            if name in self.shell.exported and value is not None:
                self._record(["export", f"{name}={value[0]}"] if value else ["unset", name])
        if names:
            self._comment = ""

    def _function(self, argv: Sequence[str], leading: Sequence[builtins.Word]) -> Outcome:
        definition = self.functions[argv[0]].node
        assert isinstance(definition, syntax.Function)
        frame: builtins.Frame = {"@": self.shell.variables.get("@")}
        builtins.declare(["local", "-x", *leading], self.expander, frame)
        self.shell.set("@", argv[1:])
        outcome: Outcome = " ".join(map(spelled, argv))
        with self._landing("return"), self._with(frame=frame):
            last = self._walk(definition.body)
            if not any(jump.kind == "return" for jump in self._jumps):
                outcome = last
        for name, hidden in frame.items():
            self.shell.variables.pop(name, None)
            if hidden is not None:
                self.shell.set(name, hidden)
        return outcome

    def _run(
        self, argv: list[str], assignments: Sequence[str], redirections: syntax.Redirections
    ) -> Outcome:
        match argv:
            case ["return", status, *_] if status != "0" and not self._context.may_fail:
                raise Jump("exit")  # The function fails, and that ends the build.
            case ["return" | "continue" | "break" | "exit" as kind, *_]:
                raise Jump(kind)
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
            block=self._context.block,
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
        comment, is_piped = self._comment, self._is_piped
        self._is_piped = False
        with self._with(is_one_block=True, redirections=(), may_fail=False, depth=outer.depth + 1):
            with self._subshell():
                self._walk(parse(text, outer.line))
            calls = self._calls_since(first)
        self._comment, self._is_piped = comment, is_piped
        if calls and all(call.conditions == conditions and not call.may_fail for call in calls):
            return outcomes.output_of(calls)
        needs = Needs.of(text, self.shell.variables, self.functions)
        return bounded(computed(f"$({'; '.join([*needs.lines(), text])})"))

    def _matches(self, pattern: str) -> list[str]:
        folder, name = posixpath.split(pattern)
        if name == "*" or join(self.shell.folder, folder) not in (SRCDIR, STARTDIR):
            return []
        try:
            names = sorted(file for file in self.files if patterns.matches(file, name))
        except patterns.Undecided:
            return []
        return [posixpath.join(folder, each) for each in names]
