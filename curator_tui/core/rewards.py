"""What a step costs. Nothing but the final score is ever positive."""

FREE = 0.0
SLIP = -0.05
"""No match, several matches, a syntax error or a missing file."""
FAULT = -0.1
"""Editing data or output, a path outside the workspace, an invalid action or a crash."""
TIME_OUT = -0.3


class RefusalError(Exception):
    """An action that changes nothing. `advice` is what the player reads."""

    def __init__(self, penalty: float, reason: str, advice: str) -> None:
        super().__init__(advice)
        self.penalty, self.reason, self.advice = penalty, reason, advice


def invalid_action(problem: str) -> RefusalError:
    return RefusalError(FAULT, "invalid action", f"Invalid action: {problem}")
