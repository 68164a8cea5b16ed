"""Serve the TUI to a room's browsers."""
