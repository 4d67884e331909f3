"""All that knows the language: reading bash, following it without running it, and writing it."""
