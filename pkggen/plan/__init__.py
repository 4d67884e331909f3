"""A Plan: one output as frozen values, with nothing left to interpret."""
