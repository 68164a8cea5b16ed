"""Baseline studies: the study file, a participant's progress, and the file that they send in."""
