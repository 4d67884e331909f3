import tomllib

from hypothesis import given
from hypothesis import strategies as st

from pkggen.maintain.adopt.draft import Draft


@given(st.text(st.characters(codec="utf-8"), max_size=120))
def test_any_text_is_read_back(text):
    draft = Draft(top={"keep": [text], "without": []})
    values = {"remove.depends": [text], "epoch": 1, "remove.patches": [text, text]}
    draft.layer("", "First.").update(values)
    draft.layer("rocm", "Second.").update(source={"url": text}, patches=[{"file": text}])
    assert tomllib.loads(draft.text("# Heading")) == {
        "keep": [text],
        "layer": [
            {"when": "arch", "epoch": 1, "remove": {"depends": [text], "patches": [text, text]}},
            {"when": "arch rocm", "source": {"url": text}, "patches": [{"file": text}]},
        ],
    }
