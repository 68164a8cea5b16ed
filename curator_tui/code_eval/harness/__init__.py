"""What runs in the sandbox around a completion and its test. It sees only the standard library.

A completion is loaded by a solver, and the test runs in a judge, which is another process. They
exchange frames (a four-byte length, then that many bytes) through `relay`. The solver is not
trusted at all: whatever it sends is only its answer.
"""
