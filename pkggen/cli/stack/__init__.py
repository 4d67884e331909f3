"""The commands' work on all the packages of a workspace, or on several."""
