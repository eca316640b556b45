"""The controller's observations, and the changes of policy."""
