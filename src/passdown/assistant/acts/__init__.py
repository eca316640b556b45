"""Requests in a conversation: reading them, asking for what they lack, and telling what became of them."""
