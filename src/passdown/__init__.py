"""A memory for AI agents that work for months in a fab, a plant or a network."""
