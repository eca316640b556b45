"""Commands for maintenance, feedback and strength."""
