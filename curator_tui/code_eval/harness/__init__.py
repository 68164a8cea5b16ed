"""What runs in the sandbox around a completion and its test. It sees only the standard library.

The candidate is the process that loads a completion, and the tester is the one that runs its test.
The candidate is not trusted at all: whatever it sends is only its answer. With `--one-process`
there is no candidate, and the tester loads the completion itself.
"""
