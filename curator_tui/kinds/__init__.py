"""The kinds of task. Each loads its own format, sets up a workspace and grades."""
