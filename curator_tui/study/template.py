"""The commented `study.toml` that `study init` writes."""

import json
import textwrap
import tomllib
from collections.abc import Sequence
from pathlib import Path

from curator_tui.base.errors import InputError
from curator_tui.core.actions import NEWEST
from curator_tui.core.task import Task
from curator_tui.data import validated
from curator_tui.study.definition import Study

DEFAULT_TASKS = ("task_1_bias", "task_2_format", "task_3_pii")
DEFAULT_PRACTICE = "tutorial"

_HEAD = '''\
# A curator-tui study. Edit it before anyone plays: recordings carry a hash of what it says.
#
#   curator-tui study join FILE                 a person takes part
#   curator-tui run --study FILE --agent SPEC   a model plays the same instances
#   curator-tui report PATH... --study FILE     compare them
#
{precision}

format = 2
name = {name}

# With "full", people and models can also query the data in Python or SQL. With "basic", nobody can.
commands = "{commands}"

# Shown first. Add who runs the study, how to reach them, any pay and any ethics approval.
consent = """
You are invited to repair some small, broken data pipelines, so that people can be compared
with AI models on the same tasks.

- We record your edits, runs, notes and timing, a pseudonym, and your answers to a few
  questions. We do not record your name, your own files or your other programs.
- Your results, notes and answers may be published, under your pseudonym.
- Please work alone, with no AI assistant and without looking for the solutions. You may read
  Python's documentation.
- Taking part is your choice, and you may stop at any time. To have your recordings deleted,
  give your pseudonym to whoever invited you.
"""

# A choice of its own. `export` leaves out the recordings of whoever says no.
training_consent = """
May your recordings also be used to train AI models, and be shared as training data?

You can take part whichever you choose.
"""

[budgets]
# Active time for each task, for people and models. The code is then graded as it stands.
minutes = {minutes}
# A model's steps for each task. Without this line, each task's own budget applies.
steps = {steps}
# People spend steps on small saves and runs, so by default only time limits them.
steps_bind_people = false
# Models are never offered hints, so allowing them favours people.
hints = false
'''

_PRACTICE = """
# Played first, unscored and with no limit. Delete this table to go without.
[practice]
"""

_TASKS = """
# Each person plays every task once, in a counterbalanced order, at one of its seeds. A model
# plays every seed. A task that no longer has its content hash is refused.
"""

_QUESTIONS = """
# Any question may be passed over. Without `choices`, the answer is a line of text.
[[questions]]
id = "python_experience"
text = "For how long have you written Python?"
choices = ["Under a year", "1 to 3 years", "4 to 9 years", "10 years or more"]

[[questions]]
id = "data_experience"
text = "How often do you prepare or clean data for machine learning?"
choices = ["Never", "Now and then", "Most months", "Most weeks"]

[[questions]]
id = "ai_use"
text = "How often do you use an AI assistant when you write code?"
choices = ["Never", "Now and then", "Most weeks", "Most days"]

[[questions]]
id = "ai_during_study"
text = "Did you use an AI assistant, or other help, on these tasks? An honest yes helps us."
choices = ["No", "Yes"]
when = "after"
"""


def study_text(
    name: str,
    tasks: Sequence[Task],
    seeds: Sequence[int],
    practice: Task | None,
    minutes: int,
    precision: str,
    commands: str = NEWEST.name,
) -> str:
    comment = textwrap.fill(precision, 96, initial_indent="# ", subsequent_indent="# ")
    steps = max(task.info.step_budget for task in tasks)
    values = {"minutes": minutes, "steps": steps, "commands": commands}
    parts = [_HEAD.format(name=_quoted(name), precision=comment, **values)]
    if practice:
        parts += [_PRACTICE, _pin(practice, [0])]
    parts += [_TASKS, "\n".join(f"[[tasks]]\n{_pin(task, seeds)}" for task in tasks), _QUESTIONS]
    return "".join(parts)


def write_study(path: Path, text: str) -> None:
    """Write a new study file. An existing one is kept, since people may have joined it."""
    try:
        data = text.encode()
        validated(Study, tomllib.loads(text))
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(data)
    except UnicodeError:
        raise InputError("the name is not valid text", "--name") from None
    except FileExistsError as error:
        raise InputError("exists already; name another file with -o", error.filename) from None
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from None


def _pin(task: Task, seeds: Sequence[int]) -> str:
    lines = [f"id = {_quoted(task.info.id)}", f'content_hash = "{task.content_hash}"']
    return "\n".join([*lines, f"seeds = {list(seeds)}", ""])


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
