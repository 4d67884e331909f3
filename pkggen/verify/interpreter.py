"""What the Python that runs the programs says of itself."""

import msgspec

from pkggen.verify.command import Bench, Command, Failed

_ASK = """\
import json, pkgutil, sys
try:
    from importlib.metadata import distributions
except ImportError:
    distributions = list
print(json.dumps({
    "version": "%d.%d" % sys.version_info[:2],
    "executable": sys.executable,
    "distributions": {each.metadata["Name"] or "": each.version or "" for each in distributions()},
    "modules": [each[1] for each in pkgutil.iter_modules()],
}))
"""


class Interpreter(msgspec.Struct, frozen=True):
    version: str
    executable: str  # the real one, if the command is a script
    distributions: dict[str, str]  # their versions
    modules: list[str]


def ask(python: tuple[str, ...], bench: Bench) -> Interpreter | None:
    """None if it does not run."""
    try:
        said = Command((*python, "-B", "-c", _ASK), bench).run()
        return msgspec.json.decode(said.strip().rpartition("\n")[2], type=Interpreter)
    except (Failed, msgspec.DecodeError):
        return None
