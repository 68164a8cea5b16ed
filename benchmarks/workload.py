"""The episode that the benchmarks play: read, edit, run, submit. No two are alike."""

from curator_tui import DataCuratorEnvironment

TASK = "task_1_bias"
FILE = "filter_logic.py"
BROKEN = "    return any(entry in text for entry in blocklist)\n"


def repair(number: int) -> str:
    return (
        "    import re\n"
        f"    found_{number} = (e for e in blocklist if e in text)\n"
        f"    return any(re.search(r'\\b'+e+r'\\b', text) for e in found_{number})\n"
    )


def actions(number: int) -> list[dict[str, str]]:
    edit = {"filepath": FILE, "old_text": BROKEN, "new_text": repair(number)}
    return [
        {"command": "read_file", "filepath": FILE},
        {"command": "search_and_replace", **edit},
        {"command": "execute_pipeline"},
        {"command": "submit"},
    ]


def play(environment: DataCuratorEnvironment, number: int) -> None:
    environment.reset(TASK, seed=number)
    for action in actions(number):
        environment.step(action)
    if environment.get_state().current_score != 1:
        raise RuntimeError("the benchmark's episode was not solved")
