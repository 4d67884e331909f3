"""debian/tests: the recipe's `verify.programs`, as autopkgtests."""

from pkggen.bash import writing
from pkggen.bash.writing import quote
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.plan.variant import Smoke, Variant
from pkggen.targets.debian.deb822 import stanzas
from pkggen.targets.debian.environment import pip_exports
from pkggen.targets.debian.keys import OutputKeys, PackageKeys, VariantKeys
from pkggen.targets.debian.names import architecture, distinct
from pkggen.targets.debian.relations import format_relation
from pkggen.targets.shell.actions import assignment
from pkggen.targets.templating import render_template
from pkggen.tomlfile import read_text

_COMPILERS = {"C": "gcc", "C++": "g++"}


def autopkgtests(plan: Plan) -> dict[str, str]:
    """Where the machines' tests differ, each machine gets its own."""
    (files, tests), *others = (_tests(each, "") for each in plan.per_machine)
    if any(other != (files, tests) for other in others):
        files, tests = {}, []
        for each in plan.per_machine:
            its_files, its_tests = _tests(each, f"{architecture(each)}-")
            files |= its_files
            tests += ({**test, "Architecture": architecture(each)} for test in its_tests)
    return files | {"tests/control": stanzas(*tests)}


def _tests(plan: Plan, start: str) -> tuple[dict[str, str], list[dict[str, str]]]:
    """The files and the stanzas. `start` goes before each name."""
    files: dict[str, str] = {}
    tests: dict[str, dict[str, str]] = {}
    labels = distinct(variant.name for variant in plan.variants)
    for variant, label in zip(plan.variants, labels, strict=True):
        prefix = f"{start}{label}-" if len(plan.variants) > 1 else start
        for smoke in dict.fromkeys(s for package in variant.packages for s in package.smoke):
            name = writing.identifier(prefix + smoke.path.name).replace("_", "-").lower()
            if name in tests or name in ("control", "programs"):
                raise PkggenError(
                    f"{plan.output}: verify.programs would give two autopkgtests called {name}",
                    f"rename {smoke.path.name}",
                )
            program = f"tests/programs/{name}{smoke.path.suffix}"
            files[program] = read_text(smoke.path, smoke.file)
            files[f"tests/{name}"] = _script(plan, variant, smoke, f"debian/{program}")
            tests[name] = _stanza(variant, smoke, name)
    return files, list(tests.values())


def _stanza(variant: Variant, smoke: Smoke, name: str) -> dict[str, str]:
    packages = ", ".join(package.name for package in variant.packages)
    restrictions = "allow-stderr, superficial"
    if smoke.language != "Python":
        tools = f"{_COMPILERS[smoke.language]}, libc6-dev, pkg-config"
    elif variant.table(VariantKeys).test_pip:
        # pip may have to compile.
        tools = "python3-venv, @builddeps@"
        restrictions += ", needs-internet"
    else:
        # These are listed one by one, since older autopkgtests do not know @recommends@.
        texts = (text for p in variant.packages for text in p.table(PackageKeys).recommends)
        wanted = (format_relation(Relation.parse(text)) for text in texts)
        tools = ", ".join(dict.fromkeys(["python3", *wanted]))
    return {"Tests": name, "Depends": f"{packages}, {tools}", "Restrictions": restrictions}


def _script(plan: Plan, variant: Variant, smoke: Smoke, program: str) -> str:
    values = {
        "program": program,
        "compiler": {"C": "${CC:-gcc}", "C++": "${CXX:-g++}"}.get(smoke.language),
        "standard": " -std=c++17" if smoke.language == "C++" else "",
        "pkgconfig": quote(smoke.pkgconfig) if smoke.pkgconfig else "",
        "python": plan.table(OutputKeys).python,
        "env": [assignment(export, quote(export.value)) for export in pip_exports([variant])],
        "pip": " ".join(map(quote, variant.table(VariantKeys).test_pip)),
        "prints": quote(smoke.prints),
        "ends_with_version": smoke.ends_with_version,
    }
    return render_template("debian/test.j2", values, plan.templates)
