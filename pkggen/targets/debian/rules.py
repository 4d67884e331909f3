"""debian/rules, and the files that tell debhelper about each package."""

from pkggen.bash import writing
from pkggen.plan.output import Plan
from pkggen.targets.debian.keys import OutputKeys, PackageKeys
from pkggen.targets.templating import render_template


def rules(plan: Plan) -> str:
    arguments = {
        helper: "".join(f" {make_word(word)}" for word in words)
        for helper, words in plan.table(OutputKeys).dh.items()
    }
    packages = (package for each in plan.per_machine for package in each.packages)
    if any(package.table(PackageKeys).install for package in packages):
        arguments["dh_missing"] = " --fail-missing" + arguments.get("dh_missing", "")
    shlibdeps = arguments.pop("dh_shlibdeps", "")
    values = {"arguments": arguments, "shlibdeps": shlibdeps}
    return render_template("debian/rules.j2", values, plan.templates)


def make_word(text: str) -> str:
    """One line of text as one word of a recipe. For a line, bash's quoting is sh's too."""
    return writing.quote(text).replace("$", "$$")


def package_files(plan: Plan) -> dict[str, str]:
    files = {}
    for package in plan.packages:
        keys = package.table(PackageKeys)
        files[f"{package.name}.install"] = "".join(f"{glob}\n" for glob in keys.install)
        files[f"{package.name}.lintian-overrides"] = "".join(
            f"{line}\n"
            for override in keys.lintian
            for line in (*writing.comment(override.why), f"{package.name}: {override.tag}")
        )
    return files
