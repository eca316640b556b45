"""Remembered text: its identity, its versions and its state."""
