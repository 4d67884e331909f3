"""The release, which setup.py.tpl no longer holds."""

TF_VERSION = "@MAJOR@.@MINOR@.@PATCH@"
TF_VERSION_SUFFIX = "@SUFFIX@"
