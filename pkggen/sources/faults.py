"""The ways in which bytes can fail to be what their source says."""

import re

_HTML = re.compile(
    rb"(\xef\xbb\xbf)?(?>\s+|<\?xml.*?>|<!--.*?-->)*+"
    rb"<(!doctype\s+html|html|head|body|title|meta|script|h1)[\s>]",
    re.IGNORECASE | re.DOTALL,
)


class BadContent(Exception):
    """The bytes are not what the source is said to be."""


class CutShort(BadContent):
    """The bytes start well, and end too soon."""


def is_html(head: bytes) -> bool:
    """Whether these bytes begin a web page, such as a server or proxy sends in a file's place."""
    return bool(_HTML.match(head))
