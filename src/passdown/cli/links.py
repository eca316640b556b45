"""Commands for links and conflicts."""
