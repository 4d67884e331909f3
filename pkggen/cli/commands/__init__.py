"""One module for each command, which defines `command`."""
