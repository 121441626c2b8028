"""Completing the data that a user gives with `--from`."""
