"""Procedures, their runs, and approvals."""
