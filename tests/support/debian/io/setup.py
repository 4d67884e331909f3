"""Stands in for TensorFlow IO's setup.py, which makes the project that --project names."""

import sys

import setuptools

position = sys.argv.index("--project")
project = sys.argv[position + 1]
del sys.argv[position : position + 2]
setuptools.setup(name=project, version="0.31.0", packages=[project])
