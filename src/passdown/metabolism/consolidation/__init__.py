"""Routing, linking, superseding and summarising."""
