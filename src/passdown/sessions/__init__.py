"""One person's conversation: its recent rounds, its running summary and its focus."""
