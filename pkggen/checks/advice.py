"""How to say a fix: as an edit of a PKGBUILD's text, or in the terms of a recipe."""

import json
from dataclasses import dataclass

from pkggen.bash.writing import quote
from pkggen.checks.finding import Finding, unchecked
from pkggen.errors import PkggenError, nearest
from pkggen.plan.actions import Patch
from pkggen.plan.origin import Origin
from pkggen.plan.source import Source
from pkggen.sources.pins import Mismatch
from pkggen.version import Version


class Advice:
    """For a hand-written PKGBUILD."""

    def add(self, key: str, value: str, split: str = "") -> str:
        return f"add {value} to {key}"

    def drop(self, origin: Origin, key: str, value: str) -> str:
        return "remove it"

    def take_out(self, variable: str, rest: str) -> str:
        """For a word of a variable, whose value would then be `rest`."""
        return "take it out"

    def bazel_version(self, asked: str, is_downloaded: bool) -> tuple[str, str]:
        """What gives Bazel's version, and how to make it the one that is asked for."""
        return "the Bazel in `source`", f"download Bazel {asked}"

    def put_file(self) -> str:
        return "put it beside the PKGBUILD, and commit it"

    def retire(self, patch: Patch | None) -> str:
        """`patch` is None where a command applies it."""
        return "remove it"

    def rebase(self, patch: Patch | None) -> str:
        return "rebase it"

    def restrip(self, patch: Patch | None, strip: int) -> str:
        return f"give it -p{strip}"

    def teach(self, hint: str) -> str:
        """A further line, on a key with which a recipe can tell `check` more."""
        return ""

    def refused(self, source: Source, error: PkggenError) -> Finding:
        """For a download that pkggen does not accept. Apart from its sum, makepkg may."""
        if not isinstance(error, Mismatch):
            return unchecked(f"{source.name} was not looked into: {error.message}")
        kind = "sha256" if source.pin.sha512 in (None, error.found.sha512) else "sha512"
        return wrong_sum(source, kind, getattr(error.found, kind))


@dataclass(frozen=True)
class RecipeAdvice(Advice):
    """A step is bash like a PKGBUILD, so what stands in one gets the same advice."""

    version: Version

    def add(self, key: str, value: str, split: str = "") -> str:
        where = f', in a layer with when = "{split}"' if split else ""
        return f"add {key} = [{quoted(value)}]{where}"

    def drop(self, origin: Origin, key: str, value: str) -> str:
        if not origin.layer:
            return super().drop(origin, key, value)
        if not origin.is_bundled:
            return "remove it from that layer"
        return (
            f'drop it in a layer of your own: when = ">={self.version.numbers}", '
            f"remove.{key} = [{quoted(value)}]"
        )

    def take_out(self, variable: str, rest: str) -> str:
        return f"take it out: env.{variable} = {quoted(rest)}"

    def bazel_version(self, asked: str, is_downloaded: bool) -> tuple[str, str]:
        pin = ", then run `pkggen bump` to pin it" if is_downloaded else ""
        return "bazel.version", f'set bazel.version = "{asked}"{pin}'

    def put_file(self) -> str:
        return "put it beside your recipe or pkggen.toml, and commit it"

    def retire(self, patch: Patch | None) -> str:
        if not patch:
            return super().retire(patch)
        when = f"{patch.origin.when} <{self.version.numbers}".strip()
        fix = f"retire it, in a layer with when = {quoted(when)}"
        if patch.origin.is_bundled:
            return f"{fix}\nor {self.drop(patch.origin, 'patches', patch.handle)}"
        return fix

    def rebase(self, patch: Patch | None) -> str:
        if not patch:
            return super().rebase(patch)
        return f"rebase it with `pkggen patch edit {quote(patch.label)}`"

    def restrip(self, patch: Patch | None, strip: int) -> str:
        return f"give it strip = {strip}" if patch else super().restrip(patch, strip)

    def teach(self, hint: str) -> str:
        return f"\n{hint}"

    def refused(self, source: Source, error: PkggenError) -> Finding:
        return Finding("error", source.name, error.message, error.fix, origin=source.origin)


def wrong_sum(source: Source, kind: str, right: str) -> Finding:
    message = f"{source.name} does not match its {kind}sum\nits {kind}sum is {right}"
    fix = "find out why it changed; if you trust it, run `updpkgsums`"
    return Finding("error", source.name, message, fix, origin=source.origin)


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def did_you_mean(word: str, known: set[str], otherwise: str, cutoff: float = 0.7) -> str:
    match = nearest(word, known, cutoff)
    return f'did you mean "{match}"? If not, {otherwise}' if match else otherwise
