"""`python -m varsleuth`."""

from varsleuth.cli.main import main

main(prog_name="varsleuth")
