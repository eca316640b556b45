"""What goes to a model: cited items under a budget of tokens."""
