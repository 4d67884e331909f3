"""Starting a recipe from a project's archive. None of the project's code is run."""
