"""Many jobs at once: episodes, eval sets and code samples."""
