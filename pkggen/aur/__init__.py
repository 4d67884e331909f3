"""A package's AUR clone: reading it, adopting it, and publishing it."""
