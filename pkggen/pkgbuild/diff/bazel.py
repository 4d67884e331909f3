"""Differences in Bazel's arguments."""

from collections.abc import Iterator, Sequence

from pkggen.pkgbuild.diff.difference import Difference, changed, listed
from pkggen.plan.variant import Run

_LONG = {"-c": "--compilation_mode", "-j": "--jobs"}


def options_of(run: Run) -> list[str]:
    """Each in one word, and in its long spelling."""
    options: list[str] = []
    for word in run.stated_bazel.options:
        if options and "=" not in options[-1] and (word[:1] != "-" or options[-1].endswith("opt")):
            options[-1] += f"={word}"
        elif word != "--":
            options.append(_LONG.get(word, word))
    return options


def of_options(old: Run, new: Run) -> Iterator[Difference]:
    """Order counts only among the values of one option, where the last one wins."""
    before, after = options_of(old), options_of(new)
    yield from listed(
        "bazel", "", *({option: option for option in each} for each in (before, after))
    )
    shared = [option for option in after if option in before]
    for name in dict.fromkeys(map(_name, shared)):
        orders = ([o for o in each if o in shared and _name(o) == name] for each in (before, after))
        yield from changed("bazel", "order", *(" ".join(dict.fromkeys(each)) for each in orders))


def of_targets(old: Sequence[Run], new: Sequence[Run]) -> Iterator[Difference]:
    sides = (
        {t.text: t.text for run in runs for t in run.stated_bazel.targets} for runs in (old, new)
    )
    return listed("bazel", "", *sides)


def _name(option: str) -> str:
    name, _, value = option.partition("=")
    is_keyed = name.endswith(("_env", "define"))
    return f"{name}={value.partition('=')[0]}" if is_keyed else name
