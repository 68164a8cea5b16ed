"""Errors, safe text, paths, locks and the version. It imports nothing else of ours."""
