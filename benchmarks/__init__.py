"""Figures that take too long, or vary too much, for the tests. Run each as `python -m benchmarks.NAME`."""

import os

os.environ["PASSDOWN_MODEL"] = "none"  # whatever keys the shell holds
