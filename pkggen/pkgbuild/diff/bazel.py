"""Differences in Bazel's arguments."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pkggen.bash.values import is_known, spelled
from pkggen.pkgbuild.diff.difference import Difference, changed, listed
from pkggen.plan.actions import Bazel
from pkggen.trace.model import Build

_LONG = {"-c": "--compilation_mode", "-j": "--jobs"}
_TAKE_A_VALUE = ("opt", "_env", "define", "config", "platforms", *_LONG.values())


def options_of(bazel: Bazel | None) -> list[str]:
    """Each in one word, and in its long spelling."""
    if not bazel:
        return []
    options: list[str] = []
    for word in bazel.options:
        last = options[-1] if options else "="
        if "=" not in last and last.endswith(_TAKE_A_VALUE):
            options[-1] += f"={word}"
        elif "=" not in last and not word.startswith("-"):
            options[-1] += f" {word}"
        elif word != "--":
            options.append(_LONG.get(word, word))
    return options


def of_options(old: Bazel | None, new: Bazel | None) -> Iterator[Difference]:
    """Order counts only among the values of one option, where the last one wins."""
    before, after = _numbered(options_of(old)), _numbered(options_of(new))
    yield from listed("bazel", "", before, after)
    old_orders, new_orders = _by_name(before, after), _by_name(after, before)
    for name in new_orders:
        yield from changed("bazel", "order", old_orders[name], new_orders[name])


def of_targets(
    olds: Sequence[Build], news: Sequence[Build], old: Build | None, new: Build
) -> Iterator[Difference]:
    """For one pair of a variant's runs. If their number has changed, all are taken together."""
    if old and len(olds) != len(news):
        yield from changed("commands", "trees", str(len(olds)), str(len(news)))
        before, after = _targets(olds), _targets(news)
    else:
        before, after = _targets([old] if old else []), _targets([new])
    yield from listed("bazel", "", before, after)
    if any(target.startswith("-") for target in after) and before.keys() == after.keys():
        # A target with a minus takes away only from those before it.
        yield from changed("bazel", "order", " ".join(before), " ".join(after))


def _targets(builds: Sequence[Build]) -> dict[str, str]:
    texts = [target.text for build in builds if build.bazel for target in build.bazel.targets]
    return {text: _as_shown(text) for text in texts}


def _numbered(options: Sequence[str]) -> dict[str, str]:
    """An option that stands twice counts twice."""
    counts: Counter[str] = Counter()
    numbered = {}
    for option in options:
        counts[option] += 1
        numbered[f"{counts[option]} {option}"] = _as_shown(option)
    return numbered


def _as_shown(word: str) -> str:
    """Quotes matter around what is computed."""
    return word if is_known(word) else spelled(word)


def _by_name(options: dict[str, str], others: dict[str, str]) -> dict[str, str]:
    """Those that both sides have, in this side's order."""
    found: dict[str, list[str]] = {}
    for key, option in options.items():
        if key in others:
            found.setdefault(_name(option), []).append(option)
    return {name: " ".join(values) for name, values in found.items()}


def _name(option: str) -> str:
    name, _, value = option.replace(" ", "=").partition("=")
    if name.endswith(("_env", "define")):
        return f"{name}={value.partition('=')[0]}"
    return name.replace("--no", "--", 1)
