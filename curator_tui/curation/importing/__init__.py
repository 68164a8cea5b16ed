"""Turn a user's broken pipeline, its fix and their data into a task."""
