"""One build.sh that needs no pkggen, and builds a recipe and its components into wheels."""
