"""HumanEval-style problems: load them, grade completions, and play them."""
