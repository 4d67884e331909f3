"""Following upstream's releases: `outdated`, `bump`, `--fix` and `patch`."""
