"""Embeddings: making, storing and searching them."""
