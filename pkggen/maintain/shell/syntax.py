"""From tokens to commands. What is not valid bash is passed over."""

import re
from collections import deque
from dataclasses import dataclass

from pkggen.shell.tokens import Token, tokens

ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=(.*)", re.ASCII | re.DOTALL)


@dataclass(frozen=True)
class Simple:
    words: tuple[str, ...]
    # Each has its "name=" or "name+=", and its items.
    arrays: tuple[tuple[str, tuple[str, ...]], ...]
    stdin: str | None
    stdout: str | None
    line: int
    comment: str  # This comment stands above the command.


@dataclass(frozen=True)
class Block:
    body: tuple["Node", ...]
    subshell: bool = False


@dataclass(frozen=True)
class Chain:
    """Commands, each with the &&, || or | before it."""

    links: tuple[tuple[str, "Node"], ...]


@dataclass(frozen=True)
class If:
    test: Block
    then: Block
    otherwise: "Node"


@dataclass(frozen=True)
class Loop:
    variable: str  # It is empty for `while` and `until`.
    words: tuple[str, ...]
    body: Block


@dataclass(frozen=True)
class Case:
    word: str
    branches: tuple[tuple[tuple[str, ...], Block], ...]


@dataclass(frozen=True)
class Function:
    name: str
    body: "Node"


Node = Simple | Block | Chain | If | Loop | Case | Function


def parse(text: str) -> Block:
    return _Parser(text).block()


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens: deque[Token] = deque()
        self._comments: dict[int, str] = {}  # These comments have a line to themselves.
        for token in tokens(text):
            if token.kind in ("word", "operator"):
                self._tokens.append(token)
            elif token.kind == "comment" and (not self._tokens or self._tokens[-1].text == "\n"):
                self._comments[token.line] = token.text.lstrip("#").strip()

    def block(self, *ends: str) -> Block:
        body = []
        while self._tokens and self._next not in ends:
            if self._at_word or self._next == "(":
                body.append(self._chain())
            else:
                self._take()
        return Block(tuple(body))

    @property
    def _next(self) -> str:
        return self._tokens[0].text if self._tokens else ""

    @property
    def _at_word(self) -> bool:
        return bool(self._tokens) and self._tokens[0].kind == "word"

    def _take(self) -> str:
        return self._tokens.popleft().text if self._tokens else ""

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

    def _chain(self) -> Node:
        links = [("", self._command())]
        while self._next in ("&&", "||", "|"):
            joint = self._take()
            self._skip("\n")
            links.append((joint, self._command()))
        return Chain(tuple(links)) if links[1:] else links[0][1]

    def _command(self) -> Node:
        if self._next not in ("{", "(", "if", "for", "while", "until", "case", "function"):
            return self._simple()
        match self._take():
            case "{":
                return self._until("}")
            case "(":
                return Block(self._until(")").body, subshell=True)
            case "if":
                return self._if()
            case "for":
                variable, *words = self._words_until("do") or ("",)
                return Loop(variable, tuple(words[1:]) if words else ('"$@"',), self._until("done"))
            case "case":
                return self._case()
            case "function":
                return self._function(self._take())
        self._until("do")
        return Loop("", (), self._until("done"))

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
        line = self._tokens[0].line if self._tokens else 0
        words: list[str] = []
        arrays, redirections = [], {}
        while self._tokens:
            testing = "[[" in words[:2] and words[-1] != "]]"
            if self._at_word or testing:
                words.append(self._take())
            elif self._next == "(" and words and re.fullmatch(r"\w+\+?=", words[-1], re.ASCII):
                arrays.append((words.pop(), self._words_until(")")))
            elif self._next == "(" and len(words) == 1:
                return self._function(words[0])
            elif re.search("[<>]", self._next):
                sign = self._take()
                redirections[sign.replace(">>", ">")] = self._take()
            else:
                break
        stdin, stdout = redirections.get("<"), redirections.get(">")
        return Simple(tuple(words), tuple(arrays), stdin, stdout, line, self._above(line))

    def _above(self, line: int) -> str:
        first = line
        while first - 1 in self._comments:
            first -= 1
        return "\n".join(self._comments.pop(number) for number in range(first, line))
