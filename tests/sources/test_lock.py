import datetime

from pkggen import __version__
from pkggen.plan.source import Pin
from pkggen.sources.lock import Lock, Release, format_lock, read_lock

DAY = datetime.date(2024, 5, 31)
TEXT = f"""\
# Written by pkggen. Commit it.
format = 1
pkggen = "{__version__}"

[output.a]
version = "1.0"
release = 1
date = 2024-05-31

[output."b.c"]
version = "2.0"
release = "2.1"
date = 2024-05-31

[pin."git+https://example.org/a#tag=v1"]
commit = "{"c" * 40}"

[pin."https://example.org/é\\"b"]
sha256 = "{"a" * 64}"
sha512 = "{"b" * 128}"
size = 3
"""


def test_the_layout_stays_so_that_a_diff_shows_only_changes(tmp_path):
    outputs = {"b.c": Release("2.0", "2.1", DAY), "a": Release("1.0", 1, DAY)}
    pins = {
        'https://example.org/é"b': Pin("b" * 128, "a" * 64, 3),
        "git+https://example.org/a#tag=v1": Pin(commit="c" * 40),
    }
    written = format_lock(Lock(1).updated(outputs, pins))
    assert written == TEXT.encode()
    (tmp_path / "lock").write_bytes(written)
    assert format_lock(read_lock(tmp_path / "lock", "lock")) == written
