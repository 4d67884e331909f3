"""debian/rules, and the files that tell debhelper about each package."""

from pkggen.plan.output import Plan
from pkggen.shell import bash
from pkggen.targets.templating import fill_template


def rules(plan: Plan) -> str:
    arguments = {
        helper: "".join(f" {make_word(word)}" for word in words)
        for helper, words in plan.variants[0].scope.keys.debian.dh.items()
    }
    if any(package.scope.keys.debian.install for package in plan.packages):
        arguments["dh_missing"] = " --fail-missing" + arguments.get("dh_missing", "")
    shlibdeps = arguments.pop("dh_shlibdeps", "")
    return fill_template("debian/rules.j2", arguments=arguments, shlibdeps=shlibdeps)


def make_word(text: str) -> str:
    """One line of text as one word of a recipe. For a line, bash's quoting is sh's too."""
    return bash.quote(text).replace("$", "$$")


def package_files(plan: Plan) -> dict[str, str]:
    files = {}
    for package in plan.packages:
        keys = package.scope.keys.debian
        files[f"{package.name}.install"] = "".join(f"{glob}\n" for glob in keys.install)
        files[f"{package.name}.lintian-overrides"] = "".join(
            f"{line}\n"
            for override in keys.lintian
            for line in (*bash.comment(override.why), f"{package.name}: {override.tag}")
        )
    return files
