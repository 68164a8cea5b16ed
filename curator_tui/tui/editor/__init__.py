"""The code pane: a buffer for each file, with find, undo and drafts that survive a crash."""
