"""Trying the bundled recipe on TensorFlow's own trees. scripts/try-trees runs it."""
