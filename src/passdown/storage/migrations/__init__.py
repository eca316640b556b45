"""Numbered migrations. A released one is never edited."""
