"""Tools for a task's author: start a task, check it, and inspect it while debugging."""
