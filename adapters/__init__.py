"""Everything outside the process: files, HTTP and caches."""
