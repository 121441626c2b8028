"""What is kept on disk so that it need not be computed, fetched or paid for twice."""
