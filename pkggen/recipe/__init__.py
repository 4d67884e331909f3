"""From a workspace's TOML files to a Plan."""
