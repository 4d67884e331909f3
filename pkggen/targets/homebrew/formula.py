"""A formula's stanzas, in Homebrew's order."""

import re
from collections.abc import Mapping

from pkggen.errors import PkggenError
from pkggen.shell.bash import indent, paragraphs
from pkggen.targets.homebrew import ruby
from pkggen.targets.homebrew.bottle import bottle_lines
from pkggen.targets.homebrew.dependencies import dependency_lines
from pkggen.targets.homebrew.downloads import Downloads
from pkggen.targets.homebrew.install import install_lines, variables
from pkggen.targets.homebrew.keg import Keg, class_name, main_package
from pkggen.targets.homebrew.keys import PackageKeys
from pkggen.targets.homebrew.license import license_lines
from pkggen.targets.homebrew.script import script
from pkggen.targets.homebrew.smoke import smoke_lines
from pkggen.targets.homebrew.variables import python_program
from pkggen.targets.templating import render_template


def formula(keg: Keg, previous: bytes, copies: Mapping[str, str]) -> str:
    downloads, bash = Downloads(keg, copies), script(keg)
    stanzas = paragraphs(
        _about(keg, downloads),
        _livecheck(keg),
        bottle_lines(previous, str(keg.plan.version), _revision(keg)),
        ["keg_only :versioned_formula"] * keg.is_versioned,
        dependency_lines(keg, builds_with_python="PYTHON" in variables(keg, bash)),
        downloads.blocks(),
        ruby.block("def install", install_lines(keg, bash)),
        ruby.block("def caveats", _caveats(keg)),
        ruby.block("test do", smoke_lines(keg)),
    )
    return render_template(
        "homebrew/formula.rb.j2",
        dict(
            class_name=class_name(keg.name),
            stanzas=indent(stanzas),
            steps=indent(indent(ruby.heredoc("", bash, "BASH"))) if bash else [],
        ),
        keg.plan.templates,
    )


def _revision(keg: Keg) -> int:
    """Homebrew counts from 0, where the lock's release numbers start at 1."""
    if not keg.plan.release.isdecimal():
        raise PkggenError(
            f"{keg.plan.output}: the lock's release is {keg.plan.release}, "
            "but a formula's revision is a whole number",
            f"run `pkggen bump --rebuild {keg.plan.output}`",
        )
    return int(keg.plan.release) - 1


def _about(keg: Keg, downloads: Downloads) -> list[str]:
    package = main_package(keg.plan)
    texts = {"desc": package.description, "homepage": package.homepage}
    epoch = keg.plan.epoch
    numbers = {"revision": _revision(keg), "version_scheme": epoch}
    return [
        *(f"{stanza} {ruby.string(text)}" for stanza, text in texts.items() if text),
        *downloads.main(),
        *license_lines(package),
        *(f"{stanza} {number}" for stanza, number in numbers.items() if number > 0),
    ]


def _livecheck(keg: Keg) -> list[str]:
    """Releases by upstream's tags. A versioned formula follows its own series."""
    upstream, source = keg.plan.upstream, keg.plan.source
    before, found, after = upstream.tag.partition("{version}")
    if not (upstream.git and found):
        return []
    series = keg.name.partition("@")[2]
    number = rf"{re.escape(series)}(?:\.\d+)*" if series else r"\d+(?:\.\d+)+"
    start = "v?" if before in ("", "v") else _literal(before)
    pattern = f"^{start}({number}){_literal(after)}$"
    repository = upstream.git.removesuffix(".git")
    # livecheck finds the repository of a GitHub archive by itself.
    on_github = repository.startswith("https://github.com/")
    is_stable = source.url == upstream.git or (
        on_github and (source.url or "").startswith(f"{repository}/")
    )
    body = [f"url {':stable' if is_stable else ruby.string(upstream.git)}"]
    body += [f"regex(%r{{{pattern}}}i)" if "/" in pattern else f"regex(/{pattern}/i)"]
    body += ["strategy :git"] * (not on_github and not upstream.git.endswith(".git"))
    return ruby.block("livecheck do", body)


def _literal(text: str) -> str:
    return re.sub(r"[\\.^$|?*+()\[\]{}#]", r"\\\g<0>", text)


def _caveats(keg: Keg) -> list[str]:
    texts = dict.fromkeys(package.table(PackageKeys).caveats for package in keg.plan.packages)
    own = "\n".join(text.removesuffix("\n") for text in texts if text)
    if not keg.has_wheel:
        return ruby.heredoc("", own, "EOS") if own else []
    wheel = [
        "To use the Python package, install its wheel into a virtual environment:",
        f"  {python_program(keg.plan)} -m venv venv",
        "  venv/bin/pip install #{opt_pkgshare}/*.whl",
    ]
    lines = ["<<~EOS", *indent(wheel), "EOS"]
    return (
        [*ruby.heredoc("text = ", own, "EOS"), f"text + {lines[0]}", *lines[1:]] if own else lines
    )
