"""Callables with contracts, and choosing among them."""
