"""Answers without a model: parse a message, look it up, and say what was found with its sources."""
