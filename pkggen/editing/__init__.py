"""Changing the files of a workspace without losing anything of its owner's."""
