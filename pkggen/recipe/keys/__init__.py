"""The keys that a recipe may have: one module for each table."""
