"""Figures that take too long, or vary too much, for the tests. Run each as `python -m benchmarks.NAME`."""
