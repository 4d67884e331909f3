"""From actions to bash, for every target."""
