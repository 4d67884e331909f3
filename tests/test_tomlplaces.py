"""tomllib is the judge: a file that is cut before a value's line does not have that value."""

import random
import tomllib

import pytest

from pkggen import bundled
from pkggen.tomlplaces import places_in

TRICKY = '''\
# [[layer]] a = "in a comment"
a = """
[[layer]]
b = \\""" and "" two""""
'quoted . key'."with\\u0020space" . c = 1979-05-27 07:32:00Z  # ]
[[layer]]
list = [
  'one', # ], {
  { deep = [1,
    2], "=" = \'\'\'#
\'\'\'\'\' },

  [],
]
[layer.env]
X = "\\\\"
[[layer]]
[[ layer . patches ]]
[[layer.patches]]
file = 'a"b'
[top]'''


def paths(value, above=()):
    items = value.items() if isinstance(value, dict) else ()
    for step, item in enumerate(value) if isinstance(value, list) else items:
        yield (*above, step)
        yield from paths(item, (*above, step))


def placed(place, above=()):
    for step, inner in place.inside.items():
        yield (*above, step), inner.line
        yield from placed(inner, (*above, step))


def test_strings_comments_and_headings_mislead_nothing():
    lines = dict(placed(places_in(TRICKY)))
    assert lines.keys() == set(paths(tomllib.loads(TRICKY)))
    assert lines["quoted . key", "with space", "c"] == 5
    assert [lines["layer", 0, "list", index] for index in range(3)] == [8, 9, 13]
    assert lines["layer", 0, "list", 1, "deep", 1] == 10
    assert lines["layer", 0, "env", "X"] == 16
    assert lines["layer", 1, "patches", 1, "file"] == 20
    assert lines["top",] == 21


@pytest.mark.parametrize("path", sorted(bundled.VARIANTS.rglob("*.toml")), ids=lambda p: p.name)
def test_every_value_of_our_recipes_starts_on_its_line(path):
    text = path.read_text()
    lines, rows = dict(placed(places_in(text))), text.split("\n")
    assert lines.keys() == set(paths(tomllib.loads(text)))
    keys = [(path, line) for path, line in lines.items() if isinstance(path[-1], str)]
    assert all(path[-1] in rows[line - 1] for path, line in keys)
    layers = [(path, line) for path, line in lines.items() if path[:-1] == ("layer",)]
    for (_, index), line in random.Random(0).sample(layers, min(3, len(layers))):
        before = tomllib.loads("\n".join(rows[: line - 1]))
        assert len(before.get("layer", ())) == index
