"""Exact values on two time axes."""
