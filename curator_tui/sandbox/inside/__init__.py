"""What runs in the sandbox's own interpreters.

They import this folder as the top-level package `inside` and see only the standard library,
so imports between these modules are relative, and none reaches the rest of the project.
"""

import sys

AT_START = frozenset(sys.modules)
"""The modules that any interpreter has loaded before it runs a script."""
