"""The query cache: answers that may be given again, and retrievals that may be reused."""
