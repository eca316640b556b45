"""Commands for chat models and the verifier."""
