import tomllib

from hypothesis import given
from hypothesis import strategies as st

from pkggen.aur.adopt.settings import Section, Settings


@given(st.text(st.characters(codec="utf-8"), max_size=120))
def test_any_text_is_read_back(text):
    settings = Settings(None, top={"keep": [text], "without": []})
    values = {"remove.depends": [text], "epoch": 1, "remove.patches": [text, text]}
    settings.layer("", Section.SOURCE).update(values)
    settings.layer("rocm", Section.PATCHES).update(source={"url": text}, patches=[{"file": text}])
    assert tomllib.loads(settings.text("# Heading")) == {
        "keep": [text],
        "layer": [
            {"when": "arch", "epoch": 1, "remove": {"depends": [text], "patches": [text, text]}},
            {"when": "arch rocm", "source": {"url": text}, "patches": [{"file": text}]},
        ],
    }
