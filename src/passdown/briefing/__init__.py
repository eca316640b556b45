"""The shift passdown."""
