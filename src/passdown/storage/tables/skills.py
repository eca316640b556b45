"""Skills and their outcomes."""
