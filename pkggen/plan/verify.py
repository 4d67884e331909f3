"""The `verify` table of a layer: what a built package must hold and do."""

from typing import Annotated

from pkggen.schema import Inside, Line, Lines, doc
from pkggen.tomlfile import Table


class Program(Table, frozen=True):
    file: Annotated[Inside, doc("A .c, .cc or .py file beside the recipe")]
    prints: Annotated[Line, doc("Its output must contain this")] = ""
    pkgconfig: Annotated[Line, doc("C and C++: the module whose flags compile it")] = ""
    module: Annotated[Line, doc("Python: the module that must come from the package")] = ""


class Verify(Table, frozen=True):
    files: Annotated[tuple[Inside, ...], doc("Globs in the prefix; lib/ stands for $LIBDIR")] = ()
    absent: Annotated[tuple[Inside, ...], doc("Globs that must match nothing")] = ()
    libraries: Annotated[Lines, doc('Like "libz": each needs its SONAME and its links')] = ()
    soversion: Annotated[Line, doc("What those SONAMEs end in")] = ""
    programs: tuple[Program, ...] = ()
