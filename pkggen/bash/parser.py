"""From tokens to commands. Any text will do: `complaints` says whether it is valid bash."""

import re
import shlex
from collections import deque
from typing import NamedTuple

from pkggen.bash import syntax
from pkggen.bash.script import Script
from pkggen.bash.syntax import Array, Group, Node, Statement
from pkggen.bash.tokens import Token, end_of_quote, opens_heredoc, tokens

_OPENERS = ("{", "(", "if", "for", "while", "until", "case", "function")
_ENDS_OF_A_BRANCH = (";;", ";&", ";;&")
_ARRAY_NAME = re.compile(r"\w+\+?=", re.ASCII)
_IN_DOUBLE_QUOTES = {'"': '\\"', '\\"': '\\\\\\"'}


def parse(script: Script) -> Group:
    return _Parser(script.text, script, 0).group()


def parse_part(text: str, script: Script, line: int) -> Group:
    """The commands of a $( ) that stands on this line."""
    return _Parser(text, script, line - 1).group()


class _Start(NamedTuple):
    """Where a statement begins."""

    offset: int
    line: int
    heredocs: int  # how many were opened before it


class _Parser:
    def __init__(self, text: str, script: Script, lines_before: int) -> None:
        self._text, self._script, self._lines_before = text, script, lines_before
        self._tokens: deque[Token] = deque()
        self._comments: dict[int, str] = {}  # those that have a line to themselves, by that line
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

    def group(self, *ends: str) -> Group:
        """The statements up to one of these words, or else to the end."""
        body = []
        while self._tokens and self._next not in ends:
            if self._at_word or self._next == "(" or self._at_redirection:
                body.append(self._and_or())
            else:
                self._take()
        return Group(tuple(body))

    @property
    def _next(self) -> str:
        return self._tokens[0].text if self._tokens else ""

    @property
    def _at_word(self) -> bool:
        return bool(self._tokens) and self._tokens[0].kind == "word"

    @property
    def _at_redirection(self) -> bool:
        return not self._at_word and ("<" in self._next or ">" in self._next)

    def _take(self) -> str:
        if not self._tokens:
            return ""
        self._end = self._tokens[0].end
        return self._tokens.popleft().text

    def _skip(self, *texts: str) -> None:
        while self._next in texts:
            self._take()

    def _until(self, end: str) -> Group:
        group = self.group(end)
        self._take()
        return group

    def _words_until(self, end: str) -> tuple[str, ...]:
        words = []
        while self._tokens and self._next != end:
            if self._at_word:
                words.append(self._next)
            self._take()
        self._take()
        return tuple(words)

    def _here(self) -> _Start:
        if not self._tokens:
            return _Start(0, 0, self._heredocs_opened)
        return _Start(self._tokens[0].start, self._tokens[0].line, self._heredocs_opened)

    def _statement(self, start: _Start, node: Node) -> Statement:
        """The node, with all the text that has been taken since its start."""
        lines = [self._text[start.offset : self._end]]
        for heredoc in self._heredocs[start.heredocs : self._heredocs_opened]:
            if heredoc.start >= self._end:
                lines.append(heredoc.text.rstrip("\n"))
        line = start.line + self._lines_before
        comment = self._comment_above(start.line)
        return Statement(node, "\n".join(lines), self._script, line, comment)

    def _comment_above(self, line: int) -> str:
        first = line
        while first - 1 in self._comments:
            first -= 1
        return "\n".join(self._comments[number] for number in range(first, line))

    def _and_or(self) -> Statement:
        start = self._here()
        left = self._pipeline()
        while self._next in ("&&", "||"):
            operator = self._take()
            self._skip("\n")
            left = self._statement(start, syntax.AndOr(left, operator, self._pipeline()))
        if self._next != "&":
            return left
        self._take()
        return self._statement(start, syntax.Unmodelled(syntax.Subshell(Group((left,)))))

    def _pipeline(self) -> Statement:
        start = self._here()
        self._skip("time")
        if self._next == "!":
            self._take()
            return self._statement(start, syntax.Not(self._pipeline()))
        commands = [self._statement(self._here(), self._command())]
        operators = []
        while self._next in ("|", "|&"):
            operators.append(self._take())
            self._skip("\n")
            commands.append(self._statement(self._here(), self._command()))
        if not operators:
            return commands[0]
        pipeline = syntax.Pipeline(tuple(commands))
        return self._statement(
            start, syntax.Unmodelled(pipeline) if "|&" in operators else pipeline
        )

    def _command(self) -> Node:
        if self._next not in _OPENERS:
            return self._simple()
        node = self._compound()
        redirections = []
        while self._at_redirection:
            redirections.append(self._redirection())
        return syntax.Redirected(node, tuple(redirections)) if redirections else node

    def _compound(self) -> Node:
        match self._take():
            case "{":
                return self._until("}")
            case "(":
                return syntax.Subshell(self._until(")"))
            case "if":
                return self._if()
            case "for" if not self._next.startswith("(("):
                return self._for()
            case "case":
                return self._case()
            case "function":
                return self._function(self._take())
        return syntax.While(self._until("do"), self._until("done"))

    def _if(self) -> syntax.If:
        test = self._until("then")
        then = self.group("elif", "else", "fi")
        match self._take():
            case "elif":
                return syntax.If(test, then, self._if())
            case "else":
                return syntax.If(test, then, self._until("fi"))
        return syntax.If(test, then, syntax.NOTHING)

    def _for(self) -> Node:
        variable = self._take()
        words = self._words_until("do")
        if not words:  # With no `in`, it goes through the arguments.
            words = ("in", '"$@"')
        loop = syntax.For(variable, words[1:], self._until("done"))
        # Braces may stand in place of `do` and `done`.
        return syntax.Unmodelled(loop) if "{" in words else loop

    def _case(self) -> Node:
        word = self._take()
        self._words_until("in")
        self._skip("\n")
        branches, falls_through = [], False
        while self._next not in ("esac", ""):
            patterns = self._words_until(")")
            branches.append((patterns, self.group(*_ENDS_OF_A_BRANCH, "esac")))
            falls_through |= self._next.endswith("&")
            self._skip(*_ENDS_OF_A_BRANCH, "\n")
        self._take()
        case = syntax.Case(word, tuple(branches))
        return syntax.Unmodelled(case) if falls_through else case

    def _function(self, name: str) -> syntax.Function:
        if self._next == "(":
            self._words_until(")")
        self._skip("\n")
        return syntax.Function(name, self._command())

    def _simple(self) -> Node:
        words: list[str | Array] = []
        redirections = []
        while self._tokens:
            last = words[-1] if words and isinstance(words[-1], str) else ""
            is_in_a_test = words[:1] == ["[["] and last != "]]"  # Operators are words there.
            if self._at_word or is_in_a_test:
                words.append(self._take())
            elif self._next == "(" and _ARRAY_NAME.fullmatch(last):
                words[-1] = Array(last, self._words_until(")"))
            elif self._next == "(" and len(words) == 1:
                return self._function(last)
            elif self._at_redirection:
                redirections.append(self._redirection())
            else:
                break
        return syntax.Simple(tuple(word for word in words if word != "\n"), tuple(redirections))

    def _redirection(self) -> tuple[str, str]:
        operator = self._take()
        word = self._take() if self._at_word else ""
        if not (word and opens_heredoc(operator)):
            return operator, word
        body = ""
        if self._heredocs_opened < len(self._heredocs):
            body = self._heredocs[self._heredocs_opened].text
        self._heredocs_opened += 1
        if operator.endswith("-"):
            body = re.sub(r"(?m)^\t+", "", body)
        return f"{operator.rstrip('<-')}<<<", _as_word(body, delimiter=word)


def _as_word(heredoc: str, delimiter: str) -> str:
    """A here-document as the word of a here-string, so that it is expanded like any other."""
    content = heredoc.removesuffix("\n").rpartition("\n")[0]
    if re.search(r"""['"\\]""", delimiter):
        return shlex.quote(content)
    word, at = "", 0
    while at < len(content):
        if content.startswith(("$(", "${", "`"), at):
            end = end_of_quote(content, at)
            word += content[at:end]
        else:
            end = at + 2 if content[at] == "\\" else at + 1
            # In a here-document a quote is plain text, and a backslash before one stays.
            word += _IN_DOUBLE_QUOTES.get(content[at:end], content[at:end])
        at = end
    return f'"{word}"'
