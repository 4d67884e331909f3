"""From tokens to commands. What is not valid bash is passed over."""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from pkggen.bash.tokens import Token, tokens

ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\[[^]]*\])?(\+?)=(.*)", re.ASCII | re.DOTALL)

# Each has its operator, and its word or the body of its here-document.
Redirections = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Statement:
    """A command of any kind, with the text that it was read from."""

    node: "Node"
    text: str
    line: int
    comment: str = ""  # This comment stands above it.


@dataclass(frozen=True)
class Array:
    assignment: str  # like "depends+="
    items: tuple[str, ...]


@dataclass(frozen=True)
class Simple:
    words: tuple[str | Array, ...]
    redirections: Redirections


@dataclass(frozen=True)
class Block:
    body: tuple[Statement, ...]
    is_subshell: bool = False


@dataclass(frozen=True)
class Redirected:
    body: "Node"
    redirections: Redirections


@dataclass(frozen=True)
class Pipeline:
    commands: tuple[Statement, ...]


@dataclass(frozen=True)
class Not:
    command: Statement


@dataclass(frozen=True)
class AndOr:
    left: Statement
    operator: str
    right: Statement


@dataclass(frozen=True)
class If:
    test: Block
    then: Block
    otherwise: "Node"


@dataclass(frozen=True)
class For:
    variable: str
    words: tuple[str, ...]
    body: Block


@dataclass(frozen=True)
class While:
    test: Block
    body: Block


@dataclass(frozen=True)
class Case:
    word: str
    branches: tuple[tuple[tuple[str, ...], Block], ...]


@dataclass(frozen=True)
class Function:
    name: str
    body: "Node"


Node = Simple | Block | Redirected | Pipeline | Not | AndOr | If | For | While | Case | Function
_OPENERS = ("{", "(", "if", "for", "while", "until", "case", "function")


def parse(text: str, first_line: int = 1) -> Block:
    return _Parser(text, first_line - 1).block()


class _Parser:
    def __init__(self, text: str, lines_before: int) -> None:
        self._text, self._lines_before = text, lines_before
        self._tokens: deque[Token] = deque()
        self._comments: dict[int, str] = {}  # These comments have a line to themselves.
        self._heredocs: list[Token] = []
        self._heredocs_opened = 0
        self._end = 0  # of the last token that was taken
        for token in tokens(text):
            if token.kind == "heredoc":
                self._heredocs.append(token)
            elif token.kind != "comment":
                self._tokens.append(token)
            elif not self._tokens or self._tokens[-1].text == "\n":
                self._comments[token.line] = token.text.lstrip("#").strip()

    def block(self, *ends: str) -> Block:
        body = []
        while self._tokens and self._next not in ends:
            if self._at_word or self._next == "(" or self._at_redirection:
                body.append(self._and_or())
            else:
                self._take()
        return Block(tuple(body))

    @property
    def _next(self) -> str:
        return self._tokens[0].text if self._tokens else ""

    @property
    def _at_word(self) -> bool:
        return bool(self._tokens) and self._tokens[0].kind == "word"

    @property
    def _at_redirection(self) -> bool:
        return not self._at_word and bool(re.search("[<>]", self._next))

    def _take(self) -> str:
        if not self._tokens:
            return ""
        self._end = self._tokens[0].end
        return self._tokens.popleft().text

    def _skip(self, *texts: str) -> None:
        while self._next in texts:
            self._take()

    def _until(self, end: str) -> Block:
        block = self.block(end)
        self._take()
        return block

    def _words_until(self, *ends: str) -> tuple[str, ...]:
        words = []
        while self._tokens and self._next not in ends:
            if self._at_word:
                words.append(self._next)
            self._take()
        self._take()
        return tuple(words)

    def _starting_here(self) -> Callable[[Node], Statement]:
        """A function that makes a statement of all that has been taken since this call."""
        start, line = (self._tokens[0].start, self._tokens[0].line) if self._tokens else (0, 0)
        opened, first = self._heredocs_opened, line
        while first - 1 in self._comments:
            first -= 1
        comment = "\n".join(self._comments[number] for number in range(first, line))

        def statement(node: Node) -> Statement:
            heredocs = self._heredocs[opened : self._heredocs_opened]
            after = [each.text.rstrip("\n") for each in heredocs if each.start >= self._end]
            text = "\n".join([self._text[start : self._end], *after])
            return Statement(node, text, line + self._lines_before, comment)

        return statement

    def _and_or(self) -> Statement:
        statement = self._starting_here()
        left = self._pipeline()
        while self._next in ("&&", "||"):
            operator = self._take()
            self._skip("\n")
            left = statement(AndOr(left, operator, self._pipeline()))
        return left

    def _pipeline(self) -> Statement:
        statement = self._starting_here()
        self._skip("time")
        if self._next == "!":
            self._take()
            return statement(Not(self._pipeline()))
        commands = [self._starting_here()(self._command())]
        while self._next in ("|", "|&"):
            self._skip("|", "|&", "\n")
            commands.append(self._starting_here()(self._command()))
        return statement(Pipeline(tuple(commands))) if commands[1:] else commands[0]

    def _command(self) -> Node:
        if self._next not in _OPENERS:
            return self._simple()
        node, redirections = self._compound(), []
        while self._at_redirection:
            redirections.append(self._redirection())
        return Redirected(node, tuple(redirections)) if redirections else node

    def _compound(self) -> Node:
        match self._take():
            case "{":
                return self._until("}")
            case "(":
                return Block(self._until(")").body, is_subshell=True)
            case "if":
                return self._if()
            case "for" if not self._next.startswith("(("):
                variable, *words = self._words_until("do") or ("",)
                return For(variable, tuple(words[1:]) if words else ('"$@"',), self._until("done"))
            case "case":
                return self._case()
            case "function":
                return self._function(self._take())
        return While(self._until("do"), self._until("done"))

    def _if(self) -> If:
        test, then = self._until("then"), self.block("elif", "else", "fi")
        word = self._take()
        if word == "elif":
            return If(test, then, self._if())
        return If(test, then, self._until("fi") if word == "else" else Block(()))

    def _case(self) -> Case:
        word, branches = self._take(), []
        self._words_until("in")
        self._skip("\n")
        while self._next not in ("esac", ""):
            branches.append((self._words_until(")"), self.block(";;", ";&", ";;&", "esac")))
            self._skip(";;", ";&", ";;&", "\n")
        self._take()
        return Case(word, tuple(branches))

    def _function(self, name: str) -> Function:
        if self._next == "(":
            self._words_until(")")
        self._skip("\n")
        return Function(name, self._command())

    def _simple(self) -> Node:
        words: list[str | Array] = []
        redirections = []
        while self._tokens:
            last = words[-1] if words and isinstance(words[-1], str) else ""
            if self._at_word or (words[:1] == ["[["] and last != "]]"):
                words.append(self._take())
            elif self._next == "(" and re.fullmatch(r"\w+\+?=", last, re.ASCII):
                words[-1] = Array(last, self._words_until(")"))
            elif self._next == "(" and len(words) == 1:
                return self._function(last)
            elif self._at_redirection:
                redirections.append(self._redirection())
            else:
                break
        return Simple(tuple(word for word in words if word != "\n"), tuple(redirections))

    def _redirection(self) -> tuple[str, str]:
        operator = self._take()
        word = self._take() if self._at_word else ""
        if word and operator.lstrip("0123456789") in ("<<", "<<-"):
            bodies = self._heredocs[self._heredocs_opened :]
            self._heredocs_opened += 1
            return "<<", f"{word}\n{bodies[0].text.rstrip() if bodies else ''}"
        return operator, word
