"""Several packages as one: their order, their faults together, and their repository."""
