"""Adjusting the policy: by feedback, and by replay."""
