"""Verified uses, and each memory's strength and state."""
