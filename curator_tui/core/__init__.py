"""`reset` and `step`: the workspace, edits and rewards. It knows no particular kind of task."""
