"""Pure functions of text, in Chinese and English."""
