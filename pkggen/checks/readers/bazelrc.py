"""The configs that a .bazelrc and its imports define, split into words as Bazel splits them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

# `bazel build` takes the options of these commands.
COMMANDS = ("build", "common", "always")
_WORKSPACE = "%workspace%/"
# Bazel passes over an open quote and a last backslash, which shlex would refuse.
_WORD = re.compile(r"""(?:\\.?|"(?:\\.?|[^"\\])*+"?|'(?:\\.?|[^'\\])*+'?|[^ \t\r\\"'#])++|#""")
_PIECE = re.compile(r"""\\(.?)|"((?:\\.?|[^"\\])*+)"?|'((?:\\.?|[^'\\])*+)'?""")


@dataclass
class Rc:
    configs: dict[str, list[str]] = field(default_factory=dict)  # Each lists its options.
    # These configs are defined only for another command, such as test.
    elsewhere: dict[str, str] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)  # These imports may define more.

    def uses(self, config: str) -> list[str]:
        """The config, and all that it asks for in turn."""
        found = [config]
        for each in found:
            asked = dict.fromkeys(name for _, name in configs_in(self.configs.get(each, ())))
            found += [name for name in asked if name not in found]
        return found


def read_rc(read: Callable[[str], str | None], first: str = ".bazelrc") -> Rc:
    rc, files = Rc(), [first]
    for file in files:
        text = read(file)
        for head, *rest in lines(text or ""):
            command, _, config = head.partition(":")
            if head == "import" or head.startswith("try-import"):
                path = rest[-1].removeprefix(_WORKSPACE) if rest else ""
                if head == "import" and read(path) is None:
                    rc.unread.append(path)
                elif path not in files:
                    files.append(path)
            elif config and rest and command in COMMANDS:
                rc.configs.setdefault(config, []).extend(rest)
            elif config and rest:
                rc.elsewhere[config] = command
    return rc


def lines(text: str) -> Iterator[list[str]]:
    for line in text.replace("\\\r\n", "").replace("\\\n", "").split("\n"):
        words = _WORD.findall(line.strip(" \t\r\f\v"))
        words = words[: words.index("#")] if "#" in words else words
        if plain := [text for word in words if (text := _PIECE.sub(_unquoted, word))]:
            yield plain


def _unquoted(piece: re.Match[str]) -> str:
    return piece[1] or re.sub(r"\\(.?)", r"\1", piece[2] or piece[3] or "")


def configs_in(options: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Each config that the options ask for, after its place among them."""
    for place, option in enumerate(options):
        if option.startswith("--config="):
            yield place, option.removeprefix("--config=")
        elif place and options[place - 1] == "--config":
            yield place, option
