"""`owlsmith mcp`: a store's tools and the jobs on a folder's files, served over standard input and output."""
