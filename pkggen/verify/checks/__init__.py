"""The checks on installed packages. Each module has `check(installed)`, which yields a Verdict.

One that has nothing to judge yields none, and so is not counted as passed.
"""

from pkggen.verify.checks import (
    build_paths,
    cpu,
    files,
    folders,
    instructions,
    libraries,
    links,
    machine,
    modes,
    old_files,
    old_relations,
    old_size,
    old_sonames,
    old_symbols,
    programs,
    relocations,
    requirements,
    sonames,
    stack,
    symbols,
    wheel_version,
)

OF_FILES = (files, sonames, links, build_paths, folders, modes)
OF_CODE = (machine, stack, relocations, libraries, symbols, requirements, wheel_version)
AGAINST_EARLIER = (old_files, old_sonames, old_symbols, old_relations, old_size)
RUNNING = (programs, cpu, instructions)

CHECKS = tuple(module.check for module in (*OF_FILES, *OF_CODE, *AGAINST_EARLIER, *RUNNING))
