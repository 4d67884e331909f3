"""Reading a setting's value, and the words that it gives to `when`."""

from collections.abc import Mapping

from pkggen.errors import PkggenError, unknown
from pkggen.plan.settings import Choice, Setting, Value
from pkggen.schema import Line
from pkggen.tomlfile import decode

_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)
_TYPES = {
    "bool": (bool, "true or false"),
    "int": (int, "a whole number"),
    "string": (str, "a string in quotes"),
    "list": (tuple, 'a list, like ["a", "b"] or a,b'),
}


def choose(key: str, setting: Setting, given: Value, origin: str) -> Choice:
    value = _from_text(given, setting) if isinstance(given, str) else given
    kind, expected = _TYPES[setting.type]
    if type(value) is not kind:
        raise PkggenError(f"{origin}: {key} is {given!r}", f"it must be {expected}")
    for item in value if isinstance(value, tuple) else (str(value),):
        decode(item, Line, f"{origin}, {key}")
        if setting.choices and item not in setting.choices:
            error = unknown(f"value for {key}:", item, setting.choices, origin)
            error.fix = f"choose from: {', '.join(setting.choices)}"
            raise error
    return Choice(setting, value, origin)


def _from_text(text: str, setting: Setting) -> Value:
    """On the command line every value is text."""
    if setting.type == "bool":
        return _TRUTH.get(text.lower(), text)
    if setting.type == "int" and text.isdecimal() and len(text) < 19:
        return int(text)
    if setting.type == "list":
        return tuple(item.strip() for item in text.split(",") if item.strip())
    return text


def setting_words(choices: Mapping[str, Choice]) -> set[str]:
    """For `when`: "key=value", and the bare key if the value is neither false nor empty."""
    words = {key for key, choice in choices.items() if choice.value}
    for key, choice in choices.items():
        items = choice.value if isinstance(choice.value, tuple) else (choice.text,)
        words |= {f"{key}={item}" for item in items}
    return words
