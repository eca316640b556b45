"""Commands for the controller and the tuner."""
