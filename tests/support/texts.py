"""Text that tries to be code."""

from hypothesis import strategies as st

PIECES = [
    *("$(touch ran)", "`touch ran`", "; touch ran", "${HOME}", "$pkgver", "2.11.0", "1.0"),
    *"'\"\\$`!#&|;<>()[]*?~%=,: ",
    *("  ", "\\n", "word", "\xe9", "\u65e5", "{{ 1 }}", "{% x %}", "{#"),
]


def texts(*, one_line=False, min_size=0):
    pieces = PIECES if one_line else [*PIECES, "\n", "\r", "\t", "\x1b", "\nEND\n"]
    return st.lists(st.sampled_from(pieces), min_size=min_size, max_size=8).map("".join)
