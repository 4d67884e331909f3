"""Where things lie while makepkg runs, as bash words."""

from dataclasses import dataclass, replace
from functools import cached_property

from pkggen.bash import writing
from pkggen.bash.writing import quote
from pkggen.plan.output import Plan
from pkggen.plan.source import Archive, Checkout, GitSource, PatchFile, Source
from pkggen.plan.variant import Extra, Variant
from pkggen.targets.shell.variables import Variables


def stage_name(variant: str) -> str:
    """The folder under $srcdir that holds what a variant's build made."""
    return f"stage-{variant}"


@dataclass(frozen=True)
class Places:
    plan: Plan

    @cached_property
    def whole(self) -> Plan:
        """With the variants of every machine, to ask what the PKGBUILD has anywhere."""
        variants = (variant for each in self.plan.per_machine for variant in each.variants)
        return replace(self.plan.alone, variants=tuple(variants))

    @cached_property
    def versions(self) -> dict[str, str]:
        """The variables that hold the version. A pkgver can have no hyphen."""
        version = self.plan.version
        if version.pkgver == str(version):
            return {"pkgver": version.pkgver}
        return {"pkgver": version.pkgver, "_pkgver": str(version)}

    def word(self, source: Source, text: str) -> str:
        """A source's name or entry, written so that it follows the version where it should."""
        if not source.url or isinstance(source, PatchFile):
            return quote(text)
        if source == self.plan.bazel and self.plan.machine == "x86_64" and not self.plan.others:
            # namcap takes this name, spelled out, for a mistake.
            return writing.expand(text, {"CARCH": "x86_64"})
        return writing.expand(text, self.versions)

    def locate(self, source: Source) -> str:
        if isinstance(source, Checkout):
            folder = quote(source.folder)
            return folder if source.folder.startswith("/") else writing.under("startdir", folder)
        return writing.under("srcdir", self.word(source, source.name))

    def unpack(self, source: Source) -> str:
        """The command that puts a source's files in the current folder."""
        place = self.locate(source)
        if isinstance(source, GitSource):
            return f"cp -a {place}/. ."
        if isinstance(source, Checkout):
            # Only what is committed is copied, since the checkout holds this very folder.
            return f"git -C {place} archive HEAD | bsdtar -xf -"
        if isinstance(source, Archive) and source.strip:
            return f"bsdtar -xf {place} --strip-components {source.strip}"
        return f"bsdtar -xf {place}"

    def extra(self, extra: Extra) -> str:
        if isinstance(extra.source, Archive):
            return writing.under("srcdir", quote(extra.folder))
        return self.locate(extra.source)

    def variables(self, variant: Variant, name: str) -> Variables:
        """`name` is the variant's, or a variable that holds it."""
        return Variables(
            stage=f"$srcdir/{stage_name(name)}",
            version="$_pkgver" if "_pkgver" in self.versions else "$pkgver",
            python="${PYTHON:-/usr/bin/python}",
            jobs="${JOBS:-$(nproc)}",
            destdir="$pkgdir",
            prefix=variant.prefix,
            libdir=f"{variant.prefix}/lib",
            licensedir="/usr/share/licenses/$pkgname",
            others={extra.variable: self.extra(extra) for extra in variant.extras},
        )
