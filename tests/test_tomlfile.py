import codecs

import pytest

from pkggen.errors import PkggenError
from pkggen.tomlfile import MAX_BYTES, parse_with_format, read_text

TEXT = 'a = "Zoë"\nb = 1\n'


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "latin-1"),
    ],
)
def test_what_editors_save_is_read(tmp_path, mark, encoding, ending):
    (tmp_path / "a").write_bytes(mark + TEXT.replace("\n", ending).encode(encoding))
    assert read_text(tmp_path / "a", "a", or_latin_1=encoding == "latin-1") == TEXT


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"\n{TEXT}".encode("latin-1"), "a, line 2: is not UTF-8"),
        (TEXT.encode("utf-16")[:-1], "is not UTF-8"),
        ("a = 1".encode("utf-16-le"), "NUL bytes"),
        (TEXT.encode("utf-32"), "NUL bytes"),
        (b"#" * (MAX_BYTES + 1), "over the limit of 4 MiB"),
    ],
    ids=["latin-1", "cut utf-16", "utf-16 without a mark", "utf-32", "large"],
)
def test_a_file_that_cannot_be_read_is_given_its_cause(tmp_path, content, cause):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(PkggenError, match=cause):
        parse_with_format(read_text(tmp_path / "a", "a"), "a", 1)
