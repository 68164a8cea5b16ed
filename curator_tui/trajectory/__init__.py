"""The append-only log of an episode: its events, and how they are written and read."""
