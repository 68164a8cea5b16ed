"""Task families: each seed composes a pipeline from a library of stages, and plants faults."""
