"""The console: a prompt under the log that asks the data questions in Python or SQL."""
