"""Embeddings, by the model that made them."""
