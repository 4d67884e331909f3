"""No name in a recipe or lock writes outside its folder."""

from datetime import date

import tomlkit
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support.cli import pkggen, snapshot
from tests.support.downloads import PATCH
from tests.support.workspace import configure, tarball

PIECES = ["..", "../", "/", ".", "a", "-", "%2F", "%2e%2e", "\\", "~", "::", "{dots}", "{version}"]
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join)
# Where a name may stand, given the recipe, its one layer and the lock's entry.
PLACES = {
    "output": lambda r, layer, lock, name: r["output"].update({name: r["output"]["o"]}),
    "output.name": lambda r, layer, lock, name: r["output"]["o"].update(name=name),
    "name": lambda r, layer, lock, name: r.update(name=name),
    "axis": lambda r, layer, lock, name: r.update(axis={"x": {"values": [name]}}),
    "splits": lambda r, layer, lock, name: r.update(splits=[name]),
    "package": lambda r, layer, lock, name: layer.update(package=name),
    "source.name": lambda r, layer, lock, name: layer["source"].update(name=name),
    "patch.name": lambda r, layer, lock, name: layer["patches"][0].update(name=name),
    "patch.url": lambda r, layer, lock, name: layer["patches"][0].update(
        url=f"https://example.org/fix.patch?/{name}"
    ),
    "patch.file": lambda r, layer, lock, name: layer["patches"].append({"file": name}),
    "program": lambda r, layer, lock, name: layer.update(
        verify={"programs": [{"file": name + ".c"}]}
    ),
    "lock": lambda r, layer, lock, name: lock.update(version=name),
}


@settings(max_examples=150)
@given(
    place=st.sampled_from(sorted(PLACES)),
    name=NAMES,
    target=st.sampled_from(["arch", "debian", "homebrew", "script"]),
)
@example(place="patch.name", name="a", target="arch")
def test_names_stay_inside(tmp_path_factory, place, name, target):
    top = tmp_path_factory.mktemp("top")
    (hosts := top / "hosts/example.org").mkdir(parents=True)
    (hosts / "a-1.0.tar.gz").write_bytes(tarball({"README": ""}))
    (hosts / "fix.patch").write_bytes(PATCH)
    layer = {
        "description": "Small",
        "source": {"url": "https://example.org/a-{version}.tar.gz"},
        "patches": [{"url": "https://example.org/fix.patch"}],
    }
    recipe = {
        "name": "small",
        "output": {"o": {"target": target, "name": "small"}},
        "setting": {"dots": {"type": "string", "default": "../..", "help": ""}},
        "layer": [layer],
    }
    entry = {"version": "1.0", "release": 1, "date": date(2024, 1, 1)}
    PLACES[place](recipe, layer, entry, name)
    work = configure(top / "a/b/c/d/e/work", recipe)
    (work / "pkggen.lock").write_text(tomlkit.dumps({"format": 1, "output": {"o": entry}}))

    before, output = snapshot(top), name if place == "output" else "o"
    options = {"mirror": hosts.parent.as_uri(), "status": None}
    pkggen(work, "bump", "--render", "--no-check", "--", "1.0", output, **options)
    pkggen(work, "fetch", "-o", work / "out/fetched", "--", output, **options)
    written = {path for path, data in snapshot(top).items() if before.get(path) != data}
    allowed = ("pkggen.lock", f"out/{output}/", "out/fetched/")
    assert all(path.removeprefix("a/b/c/d/e/work/").startswith(allowed) for path in written)
    assert written or (place, name) != ("patch.name", "a"), "a harmless name must get through"
