"""From recordings to solve rates with intervals. Only the HTML page needs more than the core."""
