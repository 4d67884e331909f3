"""What the wheel declares. write_wheel.py reads it, so edits to it take effect."""

import sys

# Packagers' edits and checks read this text, so it keeps upstream's quotes and shapes.
# fmt: off
_VERSION = '@SETUP_VERSION@'


def standard_or_nightly(standard, nightly):
    return nightly if 'dev' in _VERSION else standard


REQUIRED_PACKAGES = [
    'absl-py >= 1.0.0',
    'google_pasta >= 0.1.1',
    (
        'six >= 1.12.0'
    ),
    # An entry may depend on the machine.
    'wrapt >= 1.11.0' if sys.byteorder == 'little' else None,
    standard_or_nightly('termcolor >= 1.1.0', 'termcolor'),
]
REQUIRED_PACKAGES = [p for p in REQUIRED_PACKAGES if p is not None]

CONSOLE_SCRIPTS = [
    'saved_model_cli = tensorflow:_main',
    'tensorboard = tensorboard.main:run_main',
    'tf_upgrade_v2 = tensorflow:_main',
]
