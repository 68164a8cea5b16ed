"""Landlock rulesets: the engine builds them, and a child enforces them on itself. Linux only."""

import os
import stat
from collections.abc import Iterable

import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs, get_supported_net, get_supported_scope

LIST = int(AccessFs.READ_DIR)
READ = int(AccessFs.READ_FILE | AccessFs.READ_DIR)
RUN = READ | int(AccessFs.EXECUTE)
# No links, pipes, sockets or devices can be made, so the engine meets none in a run's folder.
WRITE = READ | int(
    AccessFs.WRITE_FILE
    | AccessFs.TRUNCATE
    | AccessFs.MAKE_REG
    | AccessFs.MAKE_DIR
    | AccessFs.REMOVE_FILE
    | AccessFs.REMOVE_DIR
    | AccessFs.REFER
)
_FOR_FILES = int(AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE | AccessFs.EXECUTE)

Grant = tuple[bytes, int]
"""A path, and what may be done with it and with all that is under it."""


class Rulesets:
    def __init__(self) -> None:
        abi = landlock.get_abi_version()
        self.abi = int(abi)
        self._known = int(get_supported_fs(abi))
        self._handled = landlock.RulesetAttr(
            self._known, get_supported_net(abi), get_supported_scope(abi)
        )

    def build(self, grants: Iterable[Grant]) -> int:
        """The descriptor of a ruleset that refuses all but the grants."""
        ruleset = landlock.create_ruleset(self._handled)
        try:
            for path, access in grants:
                target = os.open(path, os.O_PATH)
                try:
                    if not stat.S_ISDIR(os.fstat(target).st_mode):
                        access &= _FOR_FILES
                    rule = landlock.PathBeneathAttr(access & self._known, target)
                    landlock.add_rule(ruleset, rule)
                finally:
                    os.close(target)
        except landlock.LandlockError as error:
            os.close(ruleset)
            raise OSError(str(error)) from error
        except BaseException:
            os.close(ruleset)
            raise
        return int(ruleset)
