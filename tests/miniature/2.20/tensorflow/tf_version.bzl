"""The release, which setup.py.tpl no longer holds."""

load("@settings//:settings.bzl", "VERSION_SUFFIX")

TF_VERSION = "@MAJOR@.@MINOR@.@PATCH@"
TF_VERSION_SUFFIX = VERSION_SUFFIX.replace("-dev", ".dev")
