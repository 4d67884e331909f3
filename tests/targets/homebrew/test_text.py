"""Any text in any field comes back unchanged from real Ruby and bash, or is refused."""

import json
import subprocess
import tomllib
from dataclasses import dataclass

import tomlkit
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from pkggen.targets.homebrew import ruby
from tests.support.checking import write_files
from tests.support.cli import pkggen
from tests.support.homebrew import HELLO_TREE, Brew, hello_workspace
from tests.support.tools import need

TRAPS = [
    *("\\", '"', "'", "`", "#", "#{", "#{1}", "#$0", "#@a", "$", "$(false)", "${x}", "%", "&"),
    *("\\0", "\\'", "*", "!", " ", "  ", "]", "}", "é", "😀", "\ufeff", "\xa0", "1.2.3", "-"),
]
BREAKS = [
    *("\n", "\r", "\r\n", "\t", "\x04", "\x1a", "\x7f", "\x85", "\u2028", "\\\n", "\n\n"),
    *("\nBASH\n", "\nEOS\n", "\n__END__\n", "\n=begin\n", "\n  end\n", "\n  bottle do\n"),
]
CHARACTER = st.characters(codec="utf-8")


def made_of(pieces):
    return st.lists(st.one_of(*[st.sampled_from(pieces)] * 4, CHARACTER), max_size=8).map("".join)


LINE, TEXT = made_of(TRAPS), made_of(TRAPS + BREAKS)


def ended(text):
    return text.removesuffix("\n") + "\n"


@settings(max_examples=12)
@given(st.lists(TEXT, min_size=40, max_size=40))
def test_every_kind_of_literal(texts):
    need("ruby")
    code = ['require "json"', 'version = "1.2.3"', "all = []"]
    for text in texts:
        code += [f"all << {ruby.string(text)}", f"all << {ruby.with_version(text, '1.2.3')}"]
        code += [f"all.push {ruby.heredoc(text, 'EOS')}"]
        code += [f"all += {ruby.array([ruby.string(text)])}"]
    program = "\n".join([*code, "print JSON.generate(all)"]).encode()
    done = subprocess.run(["ruby", "--disable-gems"], input=program, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [t for text in texts for t in (text, text, ended(text), text)]


@dataclass
class Fields:
    """A recipe with the two texts in every field that reaches the formula."""

    line: str
    text: str

    @property
    def name(self):
        return "f" + self.line.replace("/", "").replace("\\", "").replace(":", "")

    @property
    def url(self):
        return "https://example.org/" + "".join(self.line.split())

    def layers(self):
        line, text = self.line, self.text
        edit = {"file": self.name, "find": f"<{text}>", "replace": f"{text}!", "why": text}
        shared = {
            "description": line,
            "homepage": self.url,
            "separate_runs": True,
            "env": {"SHARED": text},
            "sources": [{"name": "own", "file": f"{self.name}.txt", "why": text}],
            "patches": [{"file": "new.patch", "why": text}],
            "edits": [edit],
            "bazel": {"version": line, "configs": [line], "flags": [line], "targets": [f"/{line}"]},
            "remove": {
                "steps": {"build": ["build.sh"]},
                "verify": {"programs": ["greet.c"], "libraries": ["libhello"]},
            },
            "steps": {"build": ["echo.sh"]},
            "homebrew": {"caveats": text, "linux": {"env": {"LINUX": text}, "path": [self.name]}},
            "verify": {"programs": [{"file": "echo.py", "prints": line}]},
        }
        # The second run's edit is made by bash, and the first by Ruby where it can be.
        own = {"when": "two", "env": {"OWN": text}, "edits": [{**edit, "file": "second"}]}
        return [shared, own]


ECHO = """\
printf '%s\\0' "$SHARED" "$LINUX" "$OWN" "$USE_BAZEL_VERSION" "${PATH%%:"$HOMEBREW_PREFIX"/*}" \\
  >"$STAGE/variables"
cp "$SOURCE_OWN" second f* "$STAGE"
"""


@settings(max_examples=14, suppress_health_check=list(HealthCheck))
@given(LINE, TEXT)
@example("".join(TRAPS), "".join(TRAPS + BREAKS))
@example("#{1} \\0 \"'", "\\0 \\\\ #{1}\n\"'&")
@example("two\nlines", "")
@example("", "nul\0")
def test_every_field(tmp_path_factory, line, text):
    folder, fields = tmp_path_factory.mktemp("text"), Fields(line, text)
    unusable = any(c < " " or "\x7f" <= c <= "\x9f" or c in "\u2028\u2029" for c in line)
    brew, tree = Brew(folder / "brew"), dict.fromkeys((fields.name, "second"), f"<{text}>")
    brew.program("opt/bazelisk/bin/bazel", '[[ $1 != build ]] || printf "%s\\0" "$@" >../args')
    files = {
        "echo.sh": f'{ECHO}cp ../args "$STAGE"\n',
        "echo.py": f"print(bytes.fromhex('{line.encode().hex()}').decode())\n",
        "new.patch": "--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+new\n",
    }
    workspace = hello_workspace(folder, files=files, tree=HELLO_TREE if unusable else tree)
    recipe = workspace / "variants/hello/recipe.toml"
    keys = tomllib.loads(recipe.read_text())
    keys |= {"runs": ["one", "two"], "layer": keys["layer"] + fields.layers()}
    recipe.write_text(tomlkit.dumps(keys))
    if unusable or "\0" in text:
        assert "recipe.toml, line" in pkggen(workspace, "render", "libhello", status=1).stderr
        return

    write_files(recipe.parent, {f"{fields.name}.txt": text})
    pkggen(workspace, "render", "libhello", "-o", brew.tap)
    info = brew.info("libhello")
    assert info["stanzas"].get("desc", [[""]]) == [[line]]
    assert info["stanzas"]["homepage"] == [[fields.url]]
    assert info["caveats"] == (ended(text) if text else None)
    brew.install("libhello")
    brew.test("libhello")

    def read(name):
        return (brew.prefix / "Cellar/libhello/1.2.3" / name).read_bytes().decode()

    path = f"{brew.prefix}/opt/{fields.name}"
    assert read("variables").split("\0") == [text, text, text, line, path, ""]
    assert read("args").split("\0")[2:] == [f"--config={line}", line, f"/{line}", ""]
    assert [read(fields.name), read("second")] == [f"{text}!"] * 2
    assert read(f"{fields.name}.txt") == text
