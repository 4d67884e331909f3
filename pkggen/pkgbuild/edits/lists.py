"""Adding to a PKGBUILD's lists and taking from them: dependencies, and patches."""

from collections.abc import Callable, Iterable, Iterator

from pkggen.bash import writing
from pkggen.bash.assignments import (
    Assignment,
    Splice,
    appending,
    assignments,
    line_after,
    removing,
    spliced,
)
from pkggen.bash.complaints import complaint_about
from pkggen.bash.syntax import Statement
from pkggen.bash.tokens import tokens
from pkggen.pkgbuild.diff import Difference, differences
from pkggen.pkgbuild.edits import CannotEdit
from pkggen.pkgbuild.fields import SUMS
from pkggen.pkgbuild.handwritten import Entry, Handwritten
from pkggen.pkgbuild.reading import Reading, read
from pkggen.plan.actions import Placement
from pkggen.trace import usage

_BEFORE_A_NEW_LIST = ("depends", "makedepends", "license", "url", "arch")


def reading_of(handwritten: Handwritten) -> Reading:
    return read(handwritten.pkgbuild, handwritten.locate)


def with_relation(old: Handwritten, key: str, name: str, package: str, near: int) -> Handwritten:
    """For that package, or for all. Of several lists, the one nearest that line is tried first."""
    every = list(assignments(old.text))
    arrays = sorted(_arrays(old, key), key=lambda each: abs(each.word.line - near))
    splices = [appending(old.text, each, name) for each in arrays]
    if function := old.pkgbuild.functions.get(f"package_{package}"):
        opening = old.text.find("{", _span(old.text, function)[0])
        splices.append(line_after(old.text, opening, f"  {key}=({writing.quote(name)})"))
    for each in reversed(every):
        if each.name in _BEFORE_A_NEW_LIST and not arrays:
            end = (each.closer or each.word).start
            splices.append(line_after(old.text, end, f"{key}=({writing.quote(name)})"))

    def is_meant(difference: Difference) -> bool:
        is_its = not (package and difference.packages) or package in difference.packages
        return is_its and (difference.subject, difference.old, difference.new) == (key, None, name)

    edits = (old.with_text(spliced(old.text, splice)) for splice in splices)
    return _first(
        edits, lambda new: _differs_only(old, new, is_meant), old.where(key), f"add {name}"
    )


def without_patch(old: Handwritten, name: str) -> Handwritten:
    """It loses its source, its sums and the command that applies it."""
    new = old
    while entry := next((each for each in new.entries if each.listed.name == name), None):
        for key in _lists_of(entry):
            new = _without_item(new, entry, key)
    edits = [new, *(new.with_text(text) for text in _without_mentions(new, name))]

    def is_done(edit: Handwritten) -> bool:
        is_named = any(name in word for call in edit.pkgbuild.calls for word in call.words)
        return not is_named and _differs_only(old, edit, _is_about(name))

    return _first(edits, is_done, old.where("source"), f"take {name} out")


def with_local_file(old: Handwritten, name: str) -> Handwritten:
    """A download's entry becomes that of a file beside the PKGBUILD."""
    entry = next(each for each in old.entries if each.listed.name == name)
    wanted = list(_column(old, entry, entry.listed.key))
    wanted[entry.listed.at] = name
    splices = (
        Splice(item.start, item.end, writing.quote(name))
        for array in _arrays(old, entry.listed.key)
        for item in array.items
    )
    edits = (old.with_text(spliced(old.text, splice)) for splice in splices)
    where = old.where(entry.listed.key)
    return _first(
        edits, lambda new: _column(new, entry, entry.listed.key) == wanted, where, "edit it"
    )


def with_patch(old: Handwritten, name: str, sums: dict[str, str]) -> Handwritten:
    """A file beside the PKGBUILD becomes its last patch. `sums` has every kind."""
    new = old
    if not any(entry.listed.name == name for entry in old.entries):
        values = {f"{kind}sums": sums[kind] for kind in SUMS if old.info.base.get(f"{kind}sums")}
        for key, value in {"source": name, **values}.items():
            new = _with_item(new, key, value)
    edits = [new, *(new.with_text(text) for text in _with_command(new, name))]

    def is_done(edit: Handwritten) -> bool:
        for build in reading_of(edit).trace.builds:
            if [(p.label, p.placement) for p in build.patches[-1:]] != [(name, Placement())]:
                return False
        return _differs_only(old, edit, _is_about(name))

    return _first(edits, is_done, old.where("source"), f"apply {name}")


def _first(
    edits: Iterable[Handwritten], is_done: Callable[[Handwritten], bool], where: str, job: str
) -> Handwritten:
    for edit in edits:
        if is_done(edit) and not complaint_about(edit.text):
            return edit
    raise CannotEdit(f"{where}: no edit was found that would {job}, and no more", "edit it by hand")


def _differs_only(
    old: Handwritten, new: Handwritten, is_meant: Callable[[Difference], bool]
) -> bool:
    """On every machine. Something has to differ."""
    found: list[Difference] = []
    for before, after in zip(old.per_machine, new.per_machine, strict=False):
        found += differences(read(before, old.locate), read(after, new.locate))
    return bool(found) and all(map(is_meant, found))


def _is_about(name: str) -> Callable[[Difference], bool]:
    def is_meant(difference: Difference) -> bool:
        is_one_sided = None in (difference.old, difference.new)
        texts = (difference.subject, difference.old or "", difference.new or "")
        return is_one_sided and any(name in text for text in texts)

    return is_meant


def _arrays(handwritten: Handwritten, key: str) -> list[Assignment]:
    return [each for each in assignments(handwritten.text) if each.name == key and each.closer]


def _column(handwritten: Handwritten, entry: Entry, key: str) -> list[str]:
    """That list, on the entry's machine."""
    by_machine = {each.machine: each for each in handwritten.per_machine}
    return list(
        by_machine.get(entry.pkgbuild.machine, handwritten.pkgbuild).written.base.get(key, ())
    )


def _lists_of(entry: Entry) -> list[str]:
    keys = [entry.listed.key, *map(entry.listed.key_of, SUMS)]
    return [key for key in keys if entry.pkgbuild.written.base.get(key)]


def _without_item(old: Handwritten, entry: Entry, key: str) -> Handwritten:
    wanted, at = _column(old, entry, key), entry.listed.at
    del wanted[at : at + 1]
    items = [item for array in _arrays(old, key) for item in array.items]
    # Among several SKIPs, any would give the same list, but a comment may go with each.
    ordered = [*items[at : at + 1], *items]
    edits = (old.with_text(spliced(old.text, removing(old.text, i.start, i.end))) for i in ordered)
    job = f"take {entry.listed.name} out of {key}"
    return _first(edits, lambda new: _column(new, entry, key) == wanted, old.where(key), job)


def _with_item(old: Handwritten, key: str, value: str) -> Handwritten:
    wanted = (*old.info.base.get(key, ()), value)
    splices = (appending(old.text, array, value) for array in reversed(_arrays(old, key)))
    edits = (old.with_text(spliced(old.text, splice)) for splice in splices)
    return _first(edits, lambda new: new.info.base.get(key) == wanted, old.where(key), "add to it")


def _without_mentions(new: Handwritten, name: str) -> Iterator[str]:
    """Without the statements that name the patch; or else without one word, as of a loop."""
    text = new.text
    calls = [call for call in new.pkgbuild.calls if any(name in word for word in call.words)]
    spans = {_span(text, call.block.statement) for call in calls}
    yield spliced(text, *(_with_its_comment(text, removing(text, *span)) for span in spans))
    yield spliced(text, *(Splice(*span, ":") for span in spans))  # A function cannot be empty.
    for token in tokens(text):
        if token.kind == "word" and name in token.text:
            yield spliced(text, removing(text, token.start, token.end))


def _span(text: str, statement: Statement) -> tuple[int, int]:
    start_of_line = sum(len(line) + 1 for line in text.split("\n")[: statement.line - 1])
    start = max(text.find(statement.text, start_of_line), 0)
    return start, start + len(statement.text)


def _with_its_comment(text: str, splice: Splice) -> Splice:
    """The comment above a command goes too, unless a command below may share it."""
    above, below = text[: splice.start].split("\n"), text[splice.end :].partition("\n")[0]
    if above.pop() or (below.strip() not in ("", "}") and not below.lstrip().startswith("#")):
        return splice
    while above and above[-1].lstrip().startswith("#"):
        above.pop()
    if above and not above[-1].strip() and below.strip() in ("", "}"):
        above.pop()
    return Splice(len("\n".join(above)) + 1, splice.end)


def _with_command(new: Handwritten, name: str) -> Iterator[str]:
    """After the last patch; or else at the start of prepare(), which may have to be made."""
    text, pkgbuild = new.text, new.pkgbuild
    file = writing.under("srcdir", writing.quote(name))
    versions = {"pkgver": new.info.one("pkgver")}
    trace = reading_of(new).trace
    folder = trace.builds[0].folder or next((each.top for each in trace.inputs if each.is_main), "")
    tree = writing.under("srcdir", writing.expand(folder, versions))
    commands = [f"patch -Np1 -i {file}", f"patch -d {tree} -Np1 -i {file}"]
    calls = pkgbuild.calls_of("prepare")
    patching = [call for call in calls if usage.is_patching(call)]
    for call in [*patching[-1:], *filter(usage.changes_folder, calls[:1]), *calls[-1:]]:
        start, end = _span(text, call.block.statement)
        indent = _indent_at(text, start)
        yield from (spliced(text, line_after(text, end, indent + line)) for line in commands)
    later = [f for key, f in pkgbuild.functions.items() if key.startswith(("build", "package"))]
    if later and "prepare" not in pkgbuild.functions:
        start = min(_span(text, function)[0] for function in later)
        yield spliced(text, Splice(start, start, f"prepare() {{\n  {commands[1]}\n}}\n\n"))


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]
