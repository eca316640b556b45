"""Links between memories, and how each new one was routed."""
