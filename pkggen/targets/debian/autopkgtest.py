"""debian/tests: the recipe's `verify.programs`, as autopkgtests."""

from pkggen.errors import PkggenError
from pkggen.recipe.plan import Plan, Smoke
from pkggen.targets import bash, steps
from pkggen.targets.bash import quote
from pkggen.targets.debian.deb822 import stanzas
from pkggen.targets.templating import fill_template
from pkggen.tomlfile import read_text

_COMPILERS = {"C": "gcc", "C++": "g++"}


def autopkgtests(plan: Plan) -> dict[str, str]:
    files: dict[str, str] = {}
    tests: dict[str, dict[str, str]] = {}
    for variant in plan.variants:
        packages = ", ".join(package.name for package in variant.packages)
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
            tests[name] = _stanza(plan, smoke, name, packages)
    return files | {"tests/control": stanzas(*tests.values())}


def _stanza(plan: Plan, smoke: Smoke, name: str, packages: str) -> dict[str, str]:
    restrictions = "allow-stderr, superficial"
    if smoke.language != "Python":
        tools = f"{_COMPILERS[smoke.language]}, libc6-dev, pkg-config"
    elif plan.variants[0].scope.keys.debian.test_pip:
        # pip may have to compile.
        tools = "python3-venv, @builddeps@"
        restrictions += ", needs-internet"
    else:
        tools = "python3, @recommends@"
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
    )
