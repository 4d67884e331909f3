"""`patch edit` and `patch save`: a patch as a tree on disk, and back."""
