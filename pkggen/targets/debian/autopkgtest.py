"""debian/tests: the recipe's `verify.programs`, as autopkgtests."""

from pkggen.errors import PkggenError
from pkggen.plan.output import Plan, Smoke, Variant
from pkggen.shell import bash
from pkggen.shell.bash import quote
from pkggen.targets import steps
from pkggen.targets.debian.deb822 import stanzas
from pkggen.targets.debian.relations import spelt
from pkggen.targets.templating import fill_template
from pkggen.tomlfile import read_text

_COMPILERS = {"C": "gcc", "C++": "g++"}


def autopkgtests(plan: Plan) -> dict[str, str]:
    files: dict[str, str] = {}
    tests: dict[str, dict[str, str]] = {}
    for variant in plan.variants:
        for smoke in dict.fromkeys(s for package in variant.packages for s in package.smoke):
            parts = [variant.name] * (len(plan.variants) > 1) + [smoke.path.name]
            name = bash.identifier("-".join(parts)).replace("_", "-").lower()
            if name in tests or name in ("control", "programs"):
                raise PkggenError(
                    f"{plan.output}: verify.programs would give two autopkgtests called {name}",
                    f"rename {smoke.path.name}",
                )
            program = f"tests/programs/{name}{smoke.path.suffix}"
            files[program] = read_text(smoke.path, smoke.keys.file)
            files[f"tests/{name}"] = _script(plan, smoke, f"debian/{program}")
            tests[name] = _stanza(variant, smoke, name)
    return files | {"tests/control": stanzas(*tests.values())}


def _stanza(variant: Variant, smoke: Smoke, name: str) -> dict[str, str]:
    packages = ", ".join(package.name for package in variant.packages)
    restrictions = "allow-stderr, superficial"
    if smoke.language != "Python":
        tools = f"{_COMPILERS[smoke.language]}, libc6-dev, pkg-config"
    elif variant.scope.keys.debian.test_pip:
        # pip may have to compile.
        tools = "python3-venv, @builddeps@"
        restrictions += ", needs-internet"
    else:
        # Spelt out, since older autopkgtests do not know @recommends@.
        wanted = (name for p in variant.packages for name in p.scope.keys.debian.recommends)
        tools = ", ".join(dict.fromkeys(["python3", *map(spelt, wanted)]))
    return {"Tests": name, "Depends": f"{packages}, {tools}", "Restrictions": restrictions}


def _script(plan: Plan, smoke: Smoke, program: str) -> str:
    keys = plan.variants[0].scope.keys
    return fill_template(
        "debian/test.j2",
        program=program,
        compiler={"C": "${CC:-gcc}", "C++": "${CXX:-g++}"}.get(smoke.language),
        standard=" -std=c++17" * (smoke.language == "C++"),
        pkgconfig=quote(smoke.keys.pkgconfig) if smoke.keys.pkgconfig else "",
        python=keys.debian.python,
        env=steps.exports(keys.env),
        pip=" ".join(map(quote, keys.debian.test_pip)),
        prints=quote(smoke.keys.prints),
        ends_with_version=smoke.ends_with_version,
    )
