"""The bash for a Plan's actions and steps, which the files of every target share."""
