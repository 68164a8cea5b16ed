"""Agents choose actions. `specs.load_agent` turns the text of `--agent` into one."""
