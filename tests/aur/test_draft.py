import tomllib
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from pkggen.aur.adopt.draft import Draft, Group


@given(st.text(st.characters(codec="utf-8"), max_size=120))
def test_any_text_is_read_back(text):
    draft = Draft(Path(), top={"keep": [text], "without": []})
    values = {"remove.depends": [text], "epoch": 1, "remove.patches": [text, text]}
    draft.layer("", Group.SOURCE).update(values)
    draft.layer("rocm", Group.PATCHES).update(source={"url": text}, patches=[{"file": text}])
    assert tomllib.loads(draft.text("# Heading")) == {
        "keep": [text],
        "layer": [
            {"when": "arch", "epoch": 1, "remove": {"depends": [text], "patches": [text, text]}},
            {"when": "arch rocm", "source": {"url": text}, "patches": [{"file": text}]},
        ],
    }
