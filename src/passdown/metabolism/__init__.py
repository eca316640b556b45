"""The life cycle of memories: fading, consolidating and tuning."""
