"""The one way to run work in a child process that can be stopped: `child` starts it, and `serving` runs in it."""
