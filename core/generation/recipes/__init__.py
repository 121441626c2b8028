"""Recipes: descriptions of the data that is wanted."""
