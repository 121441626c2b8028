"""The formats of a store's SQLite file."""
