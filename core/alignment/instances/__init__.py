"""Matching the individuals of two datasets."""
