"""`python -m passdown` is the command line."""

from passdown.cli import main

main()
