"""The screens of an episode: playing it, watching it, replaying it, and its result."""
