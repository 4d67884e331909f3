"""Carrying a clone's patches over, with no more in pkggen.toml than the recipe lacks."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pkggen.maintain.adopt.clone import one_line
from pkggen.maintain.adopt.draft import Draft, is_valid, literal, selecting
from pkggen.maintain.adopt.uses import Use
from pkggen.maintain.srcinfo import Listed
from pkggen.plan.actions import Patch, Placement
from pkggen.plan.output import Plan

_PLACEMENT = ("strip", "dir", "stage", "split", "run", "copy_to")
_OWN = "Your patches. They follow every bump, until you narrow `when` or delete them."
_KNOWN = "Fixes that the recipe knows of. They end with the releases that need them."
_AMENDED = "The recipe's patches, as and where the clone applied them."
_REMOVED = "The recipe applies these, and the clone did not."


@dataclass(frozen=True)
class Patches:
    plan: Plan
    axes: Mapping[str, Mapping[str, str]]
    listed: Mapping[str, Listed]
    present: frozenset[str]  # the files in the clone
    draft: Draft

    def carry(self, uses: Sequence[Use], *, drop_others: bool) -> list[str]:
        """Add the layers, and give the names of the patches that are carried over."""
        theirs = {patch.handle: patch for patch in self.plan.patches}
        uses = [use for use in uses if self._expressible(use)]
        twins = {use.name: self._twin(self.listed[use.name], theirs) for use in uses}
        waiting = [label for label in theirs if label in twins.values()]
        for label in theirs:
            if label not in waiting and drop_others:
                self._remove(theirs[label], _REMOVED)
                self.draft.differs.append(f"the recipe's {label} is left out, as in the clone")
        # Layers can only append, so from the first difference on each patch is stated.
        in_step = True
        for use in uses:
            twin = theirs.get(twins[use.name])
            in_step = in_step and waiting[:1] == [twins[use.name]] and self._same(use, twin)
            if in_step:
                waiting.pop(0)
            else:
                self._add(use, twin)
            self._tell(use, twin)
        return [use.name for use in uses]

    def _expressible(self, use: Use) -> bool:
        source = self.listed[use.name]
        if not (source.url or use.name in self.present or source.pin.sha512):
            self.draft.lost.append(f"{use.name} is not in the clone, and has no sha512")
        elif not is_valid({"layer": [{"patches": [self._address(source) | use.keys]}]}):
            self.draft.lost.append(f"{use.name}: a recipe cannot hold its name, URL or folder")
        else:
            return True
        return False

    def _twin(self, source: Listed, theirs: Mapping[str, Patch]) -> str:
        """The recipe's patch that has the same name, URL or content."""
        for label, patch in theirs.items():
            same_sum = source.pin.sha512 and source.pin.sha512 == patch.source.pin.sha512
            if same_sum or source.name == label or (source.url or source.name) == patch.source.key:
                return label
        return ""

    def _defers(self, source: Listed, twin: Patch) -> bool:
        """Whether the recipe's download stands for the clone's, being the same or else pinned."""
        if not (source.url and twin.source.url):
            return False
        return source.url == twin.source.url or source.pin.sha512 in (None, twin.source.pin.sha512)

    def _same(self, use: Use, twin: Patch | None) -> bool:
        if twin is None or _placement(use, twin.placement):
            return False
        source = self.listed[use.name]
        return self._defers(source, twin) or (not source.url and use.name == twin.file)

    def _address(self, source: Listed) -> dict[str, Any]:
        if source.url:
            return {"url": source.url, "name": source.name}
        missing = source.name not in self.present
        return {"file": source.name} | ({"sha512": source.pin.sha512} if missing else {})

    def _remove(self, patch: Patch, comment: str) -> None:
        layer = self.draft.layer(patch.origin.when, comment, last=True)
        layer.setdefault("remove.patches", []).append(patch.handle)

    def _add(self, use: Use, twin: Patch | None) -> None:
        source = self.listed[use.name]
        entry = self._address(source)
        fix, releases = self._known_fix(use)
        if twin and self._defers(source, twin):
            is_named = twin.handle != twin.source.url
            entry = {"url": twin.source.url, "name": twin.label if is_named else use.name}
        entry |= _placement(use, fix or Placement())
        for key in ("run", "copy_to"):
            # No key can take back what a known fix states.
            if key not in use.keys and (value := getattr(fix, key, None)):
                use.doubts.append(f'as a known fix it has {key} = "{value}"')
        why = _why(use.call.comment) or (twin.why if twin else "")
        entry |= {"why": why} if why and not fix else {}
        if twin:
            self._remove(twin, _AMENDED)
            layers = [(twin.origin.when, _AMENDED)]
        else:
            whens = selecting(self.plan, self.axes, use.packages)
            layers = [(f"{when} {releases}", _KNOWN if fix else _OWN) for when in whens]
        entry |= {k: literal(v) for k, v in entry.items() if isinstance(v, str) and k != "why"}
        for when, comment in layers:
            self.draft.layer(when, comment, last=True).setdefault("patches", []).append(entry)

    def _known_fix(self, use: Use) -> tuple[Placement | None, str]:
        """Where the fix of this name goes, and the terms of its `when` that are about releases."""
        for fix in (fix for variant in self.plan.variants for fix in variant.known_fixes):
            if fix.name == use.name:
                terms = (term for term in fix.origin.when.split() if re.match("[<>=~]|!=", term))
                return fix.placement, " ".join(terms)
        return None, ""

    def _tell(self, use: Use, twin: Patch | None) -> None:
        source = self.listed[use.name]
        how = [f"{key} = {value}" for key, value in _placement(use, Placement()).items()]
        if twin:
            how.append("the recipe has it too")
        details = f" ({', '.join(how)})" if how else ""
        self.draft.kept.append(f"patch {use.name}{details}")
        self.draft.differs.extend(f"{use.name}: {doubt}" for doubt in use.doubts)
        if twin and self._defers(source, twin) and source.url != twin.source.url:
            self.draft.differs.append(f"{use.name} comes from {twin.source.url}, not {source.url}")


def _placement(use: Use, given: Placement) -> dict[str, Any]:
    """The keys that must be written for the patch to go where the clone put it."""
    wanted = Placement(**use.keys)
    keys = {k: getattr(wanted, k) for k in _PLACEMENT if getattr(wanted, k) != getattr(given, k)}
    if wanted.dir is None and given.dir:
        keys["dir"] = "."
    return {key: value for key, value in keys.items() if value is not None}


def _why(comment: str) -> str:
    """The comment above a command, less the commands that are commented out and their own."""
    lines: list[str] = []
    for line in comment.splitlines():
        is_code = re.match(r"(patch|sed|cp|git) .*(-\w|[$<])", line)
        lines = [] if is_code else [*lines, one_line(line)]
    return "\n".join(filter(None, lines))
