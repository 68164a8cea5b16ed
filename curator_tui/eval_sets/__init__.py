"""Eval sets: instructions, each with the actions that a good player takes."""
