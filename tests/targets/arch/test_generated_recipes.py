"""Whatever a recipe says, makepkg agrees with the .SRCINFO and the text never runs."""

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.arch import assert_accepted, makepkg
from tests.support.cli import pkggen
from tests.support.texts import texts
from tests.support.workspace import small_recipe

# Each example takes seconds in makepkg, so a failure is reported as it is found.
SLOW = settings(max_examples=10, phases=[Phase.generate])
LINE = texts(one_line=True, min_size=1).filter(str.strip)
NAMES = st.sampled_from(["a", "lib-b", "c++", "d@1", "e_f.g", "small", "small-gpu"])
RELATIONS = st.lists(
    st.builds(str.__add__, NAMES, st.sampled_from(["", "", ">=1.0", "<2:3-1", "=1.0"])), max_size=5
)
LAYERS = st.fixed_dictionaries(
    {"when": st.sampled_from(["", "gpu", "!gpu", "lib", "dev", "gpu dev", ">=2"])},
    optional={
        "description": LINE,
        "features": st.lists(LINE, max_size=2),
        "homepage": st.sampled_from(["https://example.org", "https://example.org/?a=$(b)&c='d'"]),
        "license": st.sampled_from(["MIT", "Zlib OR Apache-2.0"]),
        "epoch": st.integers(0, 2),
        "options": st.lists(st.sampled_from(["!lto", "staticlibs"]), max_size=2),
        "needs": st.just(["lib"]),
        "provides": st.lists(NAMES, max_size=2),
        "optdepends": st.lists(st.builds("{}: {}".format, NAMES, LINE), max_size=2),
        **dict.fromkeys(("depends", "makedepends", "checkdepends"), RELATIONS),
        **dict.fromkeys(("conflicts", "replaces"), RELATIONS),
        "install": st.sampled_from(["a.install", "b.install"]),
        "changelog": st.just("CHANGES"),
        "groups": st.lists(NAMES, max_size=2),
        "backup": st.lists(st.sampled_from(["etc/a.conf", "etc/$b c", "opt/d'e"]), max_size=2),
        "validpgpkeys": st.lists(st.sampled_from(["AB" * 20, "01cd " * 10]), max_size=2),
        "prefix": st.just("/opt/small"),
    },
)


@SLOW
@given(
    layers=st.lists(LAYERS, min_size=2, max_size=5),
    kinds=st.sampled_from([["gpu", "plain"], ["plain"]]),
    splits=st.sampled_from([["lib", "dev"], ["lib"]]),
    maintainer=LINE,
)
def test_metadata(tmp_path_factory, layers, kinds, splits, maintainer):
    names = [
        {"when": "gpu", "package": "small-gpu"},
        {"when": "dev", "package": "small-{variant}-dev"},
    ]
    folder = small_recipe(
        tmp_path_factory.mktemp("metadata"),
        {"README": ""},
        *names,
        *layers,
        maintainers=[maintainer],
        axis={"kind": {"values": ["plain", "gpu"]}},
        splits=["lib", "dev"],
        output={"small": {"version": "1.0", "variants": kinds, "splits": splits}},
    )
    for name in ("a.install", "b.install", "CHANGES"):
        (folder / name).write_text("# Nothing.\n")
    pkggen(folder, "render", "small")
    assert_accepted(folder / "out/small", severity="warning")
    assert not list(folder.rglob("ran"))


@settings(SLOW, max_examples=6)
@given(
    values=st.lists(texts(), min_size=5, max_size=5),
    find=texts(min_size=1),
    name=LINE.map("f{}".format).filter(lambda name: "::" not in name and "\\" not in name),
)
def test_text_in_the_build(tmp_path_factory, values, find, name):
    env, flag, replace, why, maintainer = values
    flag = flag.translate(dict.fromkeys(map(ord, "\n\r\t\x1b")))
    folder = tmp_path_factory.mktemp("build")
    (folder / name).write_text("--- /dev/null\n+++ b/patched\n@@ -0,0 +1 @@\n+yes\n")
    (folder / "show.sh").write_text('printf %s "$VALUE" >env\n')
    bazel = '#!/bin/bash\n[[ $1 != build ]] || printf %s "$2" >flag\n'
    (folder / "tools.sh").write_text('PATH="$PWD:$PATH"\n')
    layer = {
        "env": {"VALUE": env},
        "bazel": {"flags": [flag], "targets": ["//:all"]},
        "edits": [{"file": name, "find": find, "replace": replace, "why": why}],
        "patches": [{"file": name, "why": why + maintainer}],
        "steps": {"configure": ["tools.sh"], "build": ["show.sh"]},
    }
    small_recipe(folder, {name: f"A{find}Z\n\n", "bazel": bazel}, layer)
    pkggen(folder, "render", "small")
    makepkg(folder / "out/small", "--nodeps", "--noarchive")
    tree = folder / "out/small/src/small-build"
    found = [(tree / file).read_bytes().decode() for file in ("env", "flag", name, "patched")]
    assert found == [env, flag, f"A{find}Z\n\n".replace(find, replace), "yes\n"]
    assert not list(folder.rglob("ran"))
