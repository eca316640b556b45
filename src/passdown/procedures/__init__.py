"""Versioned steps over skills: running, guarding and learning them."""
