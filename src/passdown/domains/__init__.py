"""The code that packs name."""
