"""The checks on installed packages. Each module has `check(installed)`, which yields a Verdict.

One that has nothing to judge yields none, and so is not counted as passed.
"""

from pkggen.verify.checks import (
    backup,
    build_paths,
    bytecode,
    cpu,
    files,
    folders,
    instructions,
    libraries,
    machine,
    modes,
    old_files,
    old_relations,
    old_size,
    old_sonames,
    old_symbols,
    ownership,
    programs,
    references,
    relocations,
    requirements,
    sonames,
    stack,
    static_libraries,
    strays,
    symbols,
    tidying,
    wheel_version,
)

OF_FILES = (files, sonames, references, build_paths, folders, strays, modes, ownership, backup)
OF_CODE = (machine, stack, relocations, libraries, symbols, tidying, static_libraries)
OF_PYTHON = (requirements, wheel_version, bytecode)
AGAINST_EARLIER = (old_files, old_sonames, old_symbols, old_relations, old_size)
RUNNING = (programs, cpu, instructions)

CHECKS = tuple(
    module.check for module in (*OF_FILES, *OF_CODE, *OF_PYTHON, *AGAINST_EARLIER, *RUNNING)
)
