"""`task multiply`: make a task by planting common mistakes in another task's correct code."""
