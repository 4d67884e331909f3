"""Running a target's real builder, and trying what it made."""
