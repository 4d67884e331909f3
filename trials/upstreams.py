"""Made-up patches, and made-up releases that merge them, merge a part, or only look as if.

Each line keeps its identity through every change, so the truth is known from how a case was
made. No diff, merge or code of pkggen's has a part in it.
"""

import difflib
import posixpath
import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

_NEAR = 4  # lines
_APART = 12  # lines between a patch's changes


@dataclass(eq=False)
class Line:
    text: str


Files = dict[str, list[Line]]


@dataclass(frozen=True)
class Edit:
    kind: str  # "add" after the line, "delete", "replace", or "delete file"
    line: Line
    text: str = ""


@dataclass(frozen=True)
class Case:
    story: str
    patch: bytes
    old: Mapping[str, bytes]
    new: Mapping[str, bytes]
    right: Mapping[str, bytes]  # the new files with all of the patch's effect

    @property
    def is_merged(self) -> bool:
        return self.new == self.right


def make_case(draw: random.Random, path: str, text: str) -> Case:
    """The text must end in a newline, and have lines with words."""
    lines = [Line(line) for line in re.findall(r".*\n", text)]
    edits = _edits(draw, lines)
    old: Files = {path: lines}
    if edits[0].kind != "delete file" and draw.random() < 0.3:
        _add_twin(draw, lines, edits[0])

    before, after = _texts(old), _texts(_edited(old, edits))

    merged: list[Edit] = []
    share = draw.choice(["all", "all", "part", "none", "none"])
    if share == "all":
        merged = edits
    elif share == "part":
        merged = edits[1:]
    new, story = {path: list(lines)}, []
    for change in draw.sample(_CHANGES, draw.randint(0 if share == "all" else 1, 2)):
        # Upstream changes things first, and then takes its share, wherever the lines now are.
        home = next(name for name in new if edits[0].line in new[name])
        change(draw, new, home, new[home].index(edits[0].line))
        story.append(change.__name__.strip("_").replace("_", " "))

    kinds = ", ".join(edit.kind for edit in edits)
    return Case(
        story=f"{path}: {kinds}; upstream merges {len(merged)}; {'; '.join(story)}",
        patch=_diff(path, before[path], after.get(path)),
        old=before,
        new=_texts(_edited(new, merged)),
        right=_texts(_edited(new, edits)),
    )


def _edits(draw: random.Random, lines: Sequence[Line]) -> list[Edit]:
    places = [at for at, line in enumerate(lines) if re.search(r"\w", line.text)]
    if draw.random() < 0.15:
        return [Edit("delete file", lines[draw.choice(places)])]
    edits = []
    for _ in range(draw.choice([1, 1, 2, 3])):
        if not places:
            break
        at = draw.choice(places)
        places = [other for other in places if abs(other - at) > _APART]
        kind = draw.choice(["delete", "delete", "add", "replace"])
        edits.append(Edit(kind, lines[at], _fresh(draw, lines[at], "ours")))
    return edits


def _add_twin(draw: random.Random, lines: list[Line], edit: Edit) -> None:
    """Give the old file another place that looks as the patch will leave its own."""
    at = lines.index(edit.line)
    place = _edited({"": lines[max(0, at - _NEAR) : at + _NEAR + 1]}, [edit])[""]
    lines += [Line("\n"), Line(_fresh(draw, edit.line, "twin"))]
    lines += [Line(line.text) for line in place]
    lines.append(Line(_fresh(draw, edit.line, "end")))


def _edited(files: Files, edits: Sequence[Edit]) -> Files:
    by_line = {edit.line: edit for edit in edits}
    if any(edit.kind == "delete file" for edit in edits):
        return {}
    result: Files = {}
    for path, lines in files.items():
        result[path] = []
        for line in lines:
            edit = by_line.get(line)
            if edit is None or edit.kind == "add":
                result[path].append(line)
            if edit and edit.kind != "delete":
                result[path].append(Line(edit.text))
    return result


def _adds_a_line_beside(draw: random.Random, files: Files, path: str, at: int) -> None:
    line = Line(_fresh(draw, files[path][at], "theirs"))
    files[path].insert(at + draw.randint(0, 1), line)


def _adds_a_line_nearby(draw: random.Random, files: Files, path: str, at: int) -> None:
    files[path].insert(_near(draw, files[path], at), Line(_fresh(draw, files[path][at], "theirs")))


def _renames_nearby(draw: random.Random, files: Files, path: str, at: int) -> None:
    other = _near(draw, files[path], at)
    if other != at:
        files[path][other] = Line(_fresh(draw, files[path][other], "renamed"))


def _moves_the_line(draw: random.Random, files: Files, path: str, at: int) -> None:
    line = files[path].pop(at)
    files[path].insert(draw.randint(0, len(files[path])), line)


def _moves_and_comments_the_line(draw: random.Random, files: Files, path: str, at: int) -> None:
    line = files[path][at]
    _moves_the_line(draw, files, path, at)
    line.text = f"  {line.text.rstrip()}  # moved\n"


def _moves_the_block(draw: random.Random, files: Files, path: str, at: int) -> None:
    block = _cut_block(draw, files[path], at)
    to = draw.choice([0, len(files[path])])
    files[path][to:to] = block


def _moves_the_block_to_another_file(draw: random.Random, files: Files, path: str, at: int) -> None:
    files[_other_name(draw, path)] = _cut_block(draw, files[path], at)


def _moves_the_file(draw: random.Random, files: Files, path: str, at: int) -> None:
    files[_other_name(draw, path)] = files.pop(path)


_CHANGES: list[Callable[[random.Random, Files, str, int], None]] = [
    _adds_a_line_beside,
    _adds_a_line_nearby,
    _renames_nearby,
    _moves_the_line,
    _moves_and_comments_the_line,
    _moves_the_block,
    _moves_the_block_to_another_file,
    _moves_the_file,
]


def _cut_block(draw: random.Random, lines: list[Line], at: int) -> list[Line]:
    span = slice(max(0, at - draw.randint(1, 6)), at + draw.randint(2, 7))
    block = lines[span]
    del lines[span]
    return block


def _other_name(draw: random.Random, path: str) -> str:
    folder, name = posixpath.split(path)
    word = f"moved{draw.randrange(10**6)}"
    names = [f"{word}/{name}", posixpath.join(folder, f"{word}_{name}"), f"{word}/{word}.txt"]
    return draw.choice(names)


def _near(draw: random.Random, lines: Sequence[Line], at: int) -> int:
    return draw.randint(max(0, at - _NEAR), min(len(lines) - 1, at + _NEAR))


def _fresh(draw: random.Random, like: Line, word: str) -> str:
    indent = like.text.removesuffix(like.text.lstrip()).replace("\n", "")
    return f'{indent}"{word}_{draw.randrange(10**6)}",\n'


def _texts(files: Files) -> dict[str, bytes]:
    return {path: "".join(line.text for line in files[path]).encode() for path in files}


def _diff(path: str, old: bytes, new: bytes | None) -> bytes:
    to = "/dev/null" if new is None else f"b/{path}"
    sides = (re.findall(r".*\n", side.decode()) for side in (old, new or b""))
    return "".join(difflib.unified_diff(*sides, f"a/{path}", to)).encode()
