"""Work that runs in child processes, where it can be stopped."""
