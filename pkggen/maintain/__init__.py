"""A maintainer's work on a workspace, around the rendering."""
