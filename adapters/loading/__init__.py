"""What the loader needs besides parsing: imports, downloads, locations, schemas and background text."""
