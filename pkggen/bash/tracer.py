"""Following a script without running it, to list the commands that bash would run.

A branch that the text decides is taken or left. Any other is followed both ways, and its commands
carry the condition. Where the calls and values do not tell all that a statement does, the
statement is also listed as unfollowed.
"""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from pkggen.bash import builtins, outcomes, patterns, syntax
from pkggen.bash.calls import TEST, Argument, Block, Call, Unfollowed, joined
from pkggen.bash.conditions import decide, is_test
from pkggen.bash.context import Context
from pkggen.bash.jumps import Jump, Kind, PossibleJump
from pkggen.bash.needs import Needs
from pkggen.bash.outcomes import Outcome, negated
from pkggen.bash.parser import parse, parse_part
from pkggen.bash.script import Script
from pkggen.bash.shell import Shell, Value, after_branch, join
from pkggen.bash.syntax import NOTHING, Group, Statement
from pkggen.bash.values import SRCDIR, STARTDIR, bounded, computed, is_known, spelled
from pkggen.bash.words import Expander

MAX_STEPS = 20_000
MAX_VARIABLES = 1000


class TooInvolved(Exception):
    """The text nests or repeats too much to be followed."""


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
        self.unfollowed: list[Unfollowed] = []
        self.entered: set[str] = set()  # the functions that have been followed
        nowhere = Statement(NOTHING, "", Script("", ""), 0)
        self._context = Context(Block(nowhere, SRCDIR, (), {}), nowhere.script)
        self._given_up: set[Block] = set()
        self.is_lost = False  # whether a command has run after which no other is what it seems
        self._jumps: tuple[PossibleJump, ...] = ()  # those that have not landed yet
        self._comment = ""  # A comment above a call of a function goes to the first command in it.
        self._setters: dict[tuple[str, Value], Block] = {}
        self._is_piped = False
        self.steps = 0

    def follow(self, node: syntax.Node) -> bool:
        """Give whether it is sure to end with a command that fails."""
        fails = False
        try:
            with suppress(Jump):
                fails = self._walk(node) is False and not self._jumps
        except RecursionError:
            raise TooInvolved from None
        self._jumps = ()
        return fails

    def define(self, name: str, script: Script, *, in_subshell: bool) -> None:
        """Make a function of a whole script."""
        body = parse(script)
        function = syntax.Function(name, syntax.Subshell(body) if in_subshell else body)
        self.functions[name] = Statement(function, f"{name}() {{\n{script.text}\n}}", script, 1)

    def enter(self, function: str, phase: str) -> None:
        """Call a function as makepkg does: in $srcdir, with no arguments."""
        self.phase, self.shell.folders = phase, (SRCDIR,)
        if function in self.functions:
            self.follow(syntax.Simple((function,), ()))

    @property
    def expander(self) -> Expander:
        return Expander(self.shell, self._output_of, self._matches, self._give_up)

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
        """A jump of that kind lands at the end of this, unless it leaves further loops."""
        count = len(self._jumps)
        try:
            yield
        except Jump as jump:
            if jump.kind != kind or jump.loops > 1:
                if kind == "break":  # This is the end of a whole loop.
                    jump.loops -= 1
                raise
        finally:
            self._land_possible_jumps(kind, since=count)

    def _land_possible_jumps(self, kind: Kind, since: int) -> None:
        pending: list[PossibleJump] = []
        for jump in reversed(self._jumps[since:]):
            if jump.kind == kind and jump.loops <= 1:
                self.shell = after_branch(jump.condition, jump.shell, self.shell)
            elif kind == "break":
                pending.insert(0, replace(jump, loops=jump.loops - 1))
            else:
                pending.insert(0, jump)
        self._jumps = (*self._jumps[:since], *pending)

    def _statement(self, statement: Statement) -> Outcome:
        self._comment = statement.comment or self._comment
        if self._context.is_one_block:
            with self._with(script=statement.script, line=statement.line):
                return self._walk_statement(statement)
        first = len(self.calls)
        block = Block(
            statement=statement,
            folder=self.shell.folder,
            conditions=self._conditions,
            variables=dict(self.shell.variables),
            setters=self._setters,
            is_in_a_helper=len(self._context.frames) > 1,
        )
        try:
            with self._with(block=block, script=statement.script, line=statement.line):
                outcome = self._walk_statement(statement)
        finally:
            block.calls.extend(self.calls[first:])
        self._note_computed_values(block)
        return outcome

    def _walk_statement(self, statement: Statement) -> Outcome:
        if isinstance(statement.node, syntax.Function):
            self.functions[statement.node.name] = statement
            self._comment = ""
            if self._conditions:
                self._give_up()
        elif self.is_lost and self.phase:
            self._give_up()
        return self._walk(statement.node)

    def _give_up(self, *, needs_everything: bool = False) -> None:
        """List the block that is being followed as unfollowed, with all that its text may use."""
        block = self._context.block
        if block in self._given_up and not needs_everything:
            return
        self._given_up.add(block)
        text = block.statement.text
        # Any word may be a variable's name, as in arithmetic, and so may a variable's value.
        names = re.findall(r"\w+", text)
        if needs_everything or "${!" in text:
            names += [*block.variables, *self.functions]
        every_name = " ".join(f"${name}" for name in names)
        needs = Needs.of(f"{text}\n{every_name}", block.variables, self.functions)
        self.unfollowed.append(
            Unfollowed(
                block.statement, self.phase, block.folder, block.conditions, tuple(needs.lines())
            )
        )

    def _note_computed_values(self, block: Block) -> None:
        for name, value in self.shell.variables.items() - block.variables.items():
            # A statement inside this one may have set it, and is then less to copy.
            is_set_inside = self._setters.get((name, value)) is not block.setters.get((name, value))
            if not (is_known(*value) or is_set_inside):
                self._setters = {**self._setters, (name, value): block}
                block.computes[name] = value

    def _walk(self, node: syntax.Node) -> Outcome:
        self.steps += 1
        if self.steps > MAX_STEPS or len(self.shell.variables) > MAX_VARIABLES:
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
                with self._redirected(node.redirections):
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
                return self._if(self._test(node.test), node.then, node.otherwise)
            case syntax.For():
                self._for(node)
            case syntax.While():
                self._test(node.test)
                self._undecided_loop("; ".join(each.text for each in node.test.body), node.body)
            case syntax.Case():
                return self._case(node)
            case syntax.Unmodelled():
                self._give_up()
                with self._with(is_one_block=True):
                    return self._walk(node.body)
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
        if len(self._calls_since(first)) != len(pipeline.commands):
            self._give_up()  # The calls do not show whose output goes where.
        return bounded(joined(self._calls_since(first)))

    def _calls_since(self, first: int) -> list[Call]:
        """Those inside a further $( ) are left out, as they stand in the others' arguments."""
        return [call for call in self.calls[first:] if call.depth == self._context.depth]

    def _test(self, test: Group, *, has_fallback: bool = False) -> Outcome:
        is_optional = self._context.is_optional or has_fallback
        with self._with(is_one_block=True, may_fail=True, is_optional=is_optional):
            return self._walk(test)

    def _and(self, node: syntax.AndOr) -> Outcome:
        left, right = Group((node.left,)), Group((node.right,))
        first = self._walk(left) if outcomes.is_sure(node.left.node) else self._test(left)
        return outcomes.both(first, self._branch(first, right, NOTHING))

    def _or(self, node: syntax.AndOr) -> Outcome:
        left, right = Group((node.left,)), Group((node.right,))
        # In a test and in a $( ), a failure does not stop the build by itself.
        stops_anyway = not (self._context.may_fail or self._context.depth)
        is_plain = isinstance(node.left.node, syntax.Simple | syntax.Pipeline)
        if not (stops_anyway and is_plain and outcomes.ends_the_build(node.right.node)):
            first = self._test(left, has_fallback=True)
            return outcomes.either(first, self._branch(negated(first), right, NOTHING))
        if outcomes.only_fails(node.right.node):
            if self._walk(left) is False:
                raise Jump("exit")
            return True
        start = len(self.calls)
        with self._with(is_one_block=True):
            first = self._walk(left)
        if first is True and (calls := self._calls_since(start)):
            first = bounded(joined(calls))
        self._branch(negated(first), right, NOTHING)
        return True

    def _if(self, outcome: Outcome, then: syntax.Node, otherwise: syntax.Node) -> Outcome:
        if self._context.may_fail and not isinstance(outcome, bool):
            self._give_up()  # Something tests its outcome, which depends on the side.
        return self._branch(outcome, then, otherwise)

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
                    when = " && ".join(conditions)
                    self._jumps += (PossibleJump(jump.kind, jump.loops, when, self.shell),)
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
        """It is followed once, though each turn may see what the one before it has set."""
        self._give_up()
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
            if "$" in "".join(choices):
                self._give_up()
        return self._if(outcome, body, syntax.Case(case.word, tuple(others)))

    def _simple(self, command: syntax.Simple) -> Outcome:
        words = list(command.words)
        assignments = []
        while words and builtins.is_assignment(words[0]):
            assignments.append(words.pop(0))
        plain = [word for word in words if isinstance(word, str)]
        is_of_the_shell = not plain or plain[0] in builtins.DECLARERS or is_test(plain[0])
        if not is_of_the_shell:
            return self._command(plain, assignments, command.redirections)
        if command.redirections:
            self._record([":"], redirections=self._redirections(command.redirections))
        if not plain:
            with self._with(is_assignment=True):
                names = [builtins.assign(word, self.expander) for word in assignments]
            self._note_set(names)
        elif is_test(plain[0]):
            return self._condition(plain)
        else:
            frame = self._context.frames[-1] if self._context.frames else None
            self._note_set(builtins.declare(words, self.expander, frame))
        return True

    def _condition(self, words: Sequence[str]) -> Outcome:
        first = len(self.calls)
        self._arguments(words)
        del self.calls[first:]  # The test runs each $( ) once, and is about to expand them again.
        outcome = decide(words, self.expander)
        if isinstance(outcome, bool):
            self.deciding.update(re.findall(r"\w+", " ".join(words)))
        if outcome is not True and not self._context.may_fail:
            # Nothing looks at its outcome, so the build stops unless it holds.
            self._record([TEST, computed(outcome)] if outcome else ["false"])
        return outcome

    def _command(
        self, words: Sequence[str], leading: Sequence[builtins.Word], given: syntax.Redirections
    ) -> Outcome:
        """`leading` are the assignments before its name, and `given` its own redirections."""
        env = self.shell.env
        argv = self._arguments(words) or [":"]
        if self.shell.env != env:  # A word like ${NAME:=value} has set a variable.
            self._note_set([name for name, _ in self.shell.env.items() - env.items()])
        if argv[0] in self.functions and argv[0] not in self.programs:
            with self._redirected(given, is_one_block=bool(leading)):
                return self._function(argv, leading)
        redirections = self._redirections(given)
        if builtins.defines_a_function(argv) and not (given or leading):
            self._give_up()
            context = self._context
            return self._walk(parse_part(argv[1], context.script, context.line))
        if builtins.may_change_anything(argv):
            self._give_up(needs_everything=True)
            self.is_lost = True
        if (changed := builtins.change(argv, self.shell)) is not None:
            self._note_set(changed)
            self.shell.exported -= set(changed)
            if given:
                self._record([":"], redirections=redirections)
            return True
        if builtins.reads_the_shell(argv):
            self._give_up()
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
            if operator.endswith("<<<"):
                redirections.append((operator, self.expander.text(word)))
            else:
                redirections.append((operator, " ".join(self._arguments([word]))))
        return tuple(redirections)

    @contextmanager
    def _redirected(
        self, given: syntax.Redirections, *, is_one_block: bool = False
    ) -> Iterator[None]:
        """For several commands at once. A file is emptied before the first, and all add to it."""
        inherited = []
        for operator, target in self._redirections(given):
            if operator in (">", "2>", "&>") and not target.startswith("/dev/"):
                self._record([":"], redirections=((operator, target),))
                operator += ">"
            inherited.append((operator, target))
        is_one_block = is_one_block or bool(given) or self._context.is_one_block
        with self._with(is_one_block=is_one_block, redirections=tuple(inherited)):
            yield

    def _note_set(self, names: Sequence[str]) -> None:
        """Remember where the variables were set. One that programs see is listed as a call."""
        for name in filter(None, names):
            self.lines[self.phase, name] = self._context.line
            value = self.shell.variables.get(name)
            if value and name in self.shell.exported:
                self._record(["export", f"{name}={value[0]}"])
            elif value == () and (name in self.shell.exported or name.isupper()):
                self._record(["unset", name])
        if names:
            self._comment = ""

    def _function(self, argv: Sequence[str], leading: Sequence[builtins.Word]) -> Outcome:
        self.entered.add(argv[0])
        exported, arrays = self.shell.exported, self.shell.arrays
        frame: builtins.Frame = {"@": self.shell.variables.get("@")}
        builtins.declare(["local", "-x", *leading], self.expander, frame)
        self.shell.set("@", argv[1:])
        with self._landing("return"), self._with(frames=(*self._context.frames, frame)):
            outcome = self._function_body(self.functions[argv[0]])
        for name, hidden in frame.items():
            self.shell.variables.pop(name, None)
            if hidden is not None:
                self.shell.set(name, hidden)
        self.shell.exported -= frame.keys() - exported
        self.shell.arrays -= frame.keys() - arrays
        if outcome is not None:
            return outcome
        if self._context.may_fail:
            self._give_up()
        return " ".join(map(spelled, argv))

    def _function_body(self, function: Statement) -> Outcome | None:
        """None if its outcome depends on which `return` is taken."""
        assert isinstance(function.node, syntax.Function)
        count = len(self._jumps)
        outcome: Outcome | None
        try:
            outcome = self._walk(function.node.body)
            self._note_last_outcome(syntax.body_of(function), outcome)
        except Jump as jump:
            if jump.kind != "return":
                raise
            outcome = jump.succeeds
        return None if self._jumps[count:] else outcome

    def _note_last_outcome(self, body: Sequence[Statement], outcome: Outcome) -> None:
        """A function fails if it ends with `a && b` and `a` does, unlike such a line elsewhere."""
        if outcome is True or self._context.may_fail or not body:
            return
        match body[-1].node:
            case syntax.AndOr(left, "&&") if not outcomes.is_sure(left.node):
                pass
            case syntax.Not():
                pass
            case _:
                return
        last = body[-1]
        self.unfollowed.append(Unfollowed(last, self.phase, self.shell.folder, (), ()))

    def _run(
        self, argv: list[str], assignments: Sequence[str], redirections: syntax.Redirections
    ) -> Outcome:
        if argv[0] in ("return", "continue", "break", "exit"):
            raise self._jump(argv)
        call = self._record(argv, assignments, redirections)
        if argv[0] == "popd" and len(self.shell.folders) == 1:
            self._give_up()  # It fails, as there is no folder to go back to.
        if argv[0] in ("cd", "pushd", "popd"):
            self.shell.change_folder(argv[0], argv[-1])
            self._comment = call.comment
        return outcomes.outcome_of(call)

    def _jump(self, argv: Sequence[str]) -> Jump:
        verb, number = argv[0], "".join(argv[1:])
        if number and not (number.isascii() and number.isdecimal() and len(number) < 4):
            self._give_up()
            number = ""
        if verb == "break":
            return Jump("break", loops=int(number or 1))
        if verb == "continue":
            return Jump("continue", loops=int(number or 1))
        if verb == "return" and not number:
            return Jump("return")
        if verb == "return" and (int(number) == 0 or self._context.may_fail):
            return Jump("return", succeeds=int(number) == 0)
        # A function that fails ends the build, as `exit` does.
        self._record(["exit", *argv[1:]])
        return Jump("exit")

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
            unset=self.shell.unset,
            folder=self.shell.folder,
            phase=self.phase,
            script=self._context.script,
            line=self._context.line,
            comment=self._comment,
            block=self._context.block,
            conditions=self._conditions,
            may_fail=self._context.may_fail,
            is_optional=self._context.is_optional,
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
        with self._with(
            is_one_block=True,
            redirections=(),
            may_fail=False,
            is_optional=outer.is_optional or not outer.is_assignment,
            is_assignment=False,
            depth=outer.depth + 1,
        ):
            with self._subshell():
                self._walk(parse_part(text, outer.script, outer.line))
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
