"""A project's licence, as an SPDX expression."""

import re
from collections.abc import Sequence
from contextlib import suppress

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from pkggen.checks.tree import Tree
from pkggen.starting.guess import Found

_FILE = re.compile(r"(?i)(?!.*\.py$)((\w+-)?(licen[cs]e|copying|notice)|licenses/)[\w.-]*")
# By words that only its text has. The first that fits is taken.
_BY_TEXT = {
    "apache license,? version 2.0": "Apache-2.0",
    "mozilla public license,? v(ersion|.) 2.0": "MPL-2.0",
    "permission is hereby granted, free of charge": "MIT",
    "redistribution and use in source.*endorse or promote": "BSD-3-Clause",
    "redistribution and use in source": "BSD-2-Clause",
    "permission to use, copy, modify, and(/or)? distribute this software for any": "ISC",
    "python software foundation license": "PSF-2.0",
}
_BY_CLASSIFIER = {
    "MIT License": "MIT",
    "Apache Software License": "Apache-2.0",
    "ISC License (ISCL)": "ISC",
    "Mozilla Public License 2.0 (MPL 2.0)": "MPL-2.0",
    "Python Software Foundation License": "PSF-2.0",
    "GNU General Public License v2 or later (GPLv2+)": "GPL-2.0-or-later",
    "GNU General Public License v3 or later (GPLv3+)": "GPL-3.0-or-later",
    "GNU Lesser General Public License v3 or later (LGPLv3+)": "LGPL-3.0-or-later",
}


def licence_files(tree: Tree, declared: Sequence[str] = ()) -> list[str]:
    return sorted(tree.paths(lambda path: path in declared or bool(_FILE.fullmatch(path))))


def licence_of(
    tree: Tree, stated: str = "", classifiers: Sequence[str] = (), declared: Sequence[str] = ()
) -> Found[str]:
    with suppress(InvalidLicenseExpression):
        return Found(str(canonicalize_license_expression(stated)))
    for classifier in classifiers:
        if name := _BY_CLASSIFIER.get(classifier.rpartition(" :: ")[2], ""):
            return Found(name, "from a classifier")
    for file in licence_files(tree, declared):
        text = " ".join((tree.text(file) or "").lower().split())
        for words, name in _BY_TEXT.items():
            if re.search(words, text):
                return Found(name, f"from the text of {file}")
    return Found("LicenseRef-TODO", 'write its SPDX expression, like "MIT"')
