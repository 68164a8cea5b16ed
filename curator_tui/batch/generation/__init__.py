"""Sample completions of code problems from a model, into a file that can be resumed."""
