"""The first screen: tasks to play, and the episodes that were played."""
