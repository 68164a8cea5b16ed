"""An export counts only when a real trainer learns from it."""

import asyncio
import json
import math
from pathlib import Path

import datasets
import pytest
import torch
import trl
from textual.widgets import TextArea
from transformers import AutoModelForCausalLM, AutoTokenizer

from curator_tui.tui.app import EpisodeApp
from curator_tui.tui.dialogs import Choose

TASK = "tutorial"  # Its rows are the shortest.
ONE_STEP = {
    "max_steps": 1,
    "per_device_train_batch_size": 1,
    "max_length": None,
    "learning_rate": 1e-4,
    "use_cpu": True,
    "bf16": False,
    "activation_checkpointing": False,
    "save_strategy": "no",
    "report_to": [],
    "disable_tqdm": True,
}


@pytest.fixture
def tokenizer(small_model):
    return AutoTokenizer.from_pretrained(small_model)


@pytest.fixture
def model(small_model):
    """Only its last layer learns, which keeps a step short on a CPU."""
    loaded = AutoModelForCausalLM.from_pretrained(small_model, dtype=torch.float32)
    loaded.requires_grad_(False).model.layers[-1].requires_grad_(True)
    return loaded


@pytest.fixture
def exported(cli, tmp_path):
    def export(name, *options, **loading):
        path = tmp_path / f"{name}.jsonl"
        cli("export", "trajectories", "--format", name, "-o", path, *options)
        cache = str(tmp_path / "cache")
        data = datasets.load_dataset("json", data_files=str(path), cache_dir=cache, **loading)
        # Loading may add nulls where keys vary, and a template would render them.
        assert list(data["train"]) == [json.loads(line) for line in path.read_text().splitlines()]
        return data["train"]

    return export


def takes_a_step(trainer):
    weight = trainer.model.model.layers[-1].mlp.down_proj.weight
    before = weight.detach().clone()
    loss = trainer.train().training_loss
    return math.isfinite(loss) and loss > 0 and not weight.equal(before)


def sft_trainer(model, tokenizer, data, folder):
    config = trl.SFTConfig(str(folder), assistant_only_loss="messages" in data[0], **ONE_STEP)
    return trl.SFTTrainer(model, config, train_dataset=data, processing_class=tokenizer)


def trained_turns(trainer, tokenizer):
    """For each row, the turns that are in the loss. Each must end in a trained stop token."""
    for labels in trainer.train_dataset["labels"]:
        text = tokenizer.decode([token for token in labels if token != -100])
        *turns, rest = text.split(tokenizer.eos_token)
        assert not rest.strip()
        yield [turn.strip() for turn in turns]


async def solve_on_screen(folder):
    app = EpisodeApp(out=folder)
    app.stage = app.playground.play(app.playground.catalog.find(TASK), 0)
    session = app.stage.session
    async with app.run_test(size=(120, 40)) as pilot, asyncio.timeout(120):

        async def until(condition):
            while not condition():
                await pilot.pause(0.05)

        # The open file and the rows in the data pane are the first two steps.
        await until(lambda: len(session.recording.steps) == 2 and isinstance(app.focused, TextArea))
        app.focused.select_all()
        await pilot.press("backspace")
        app.focused.insert(session.instance.solution().stages[-1]["pipeline.py"])
        await pilot.press("ctrl+g")
        await until(lambda: session.done or isinstance(app.screen, Choose))
        await pilot.press("y")
        await until(lambda: session.done)


def test_messages_of_an_episode_on_screen_train(exported, model, tokenizer, tmp_path):
    asyncio.run(solve_on_screen(tmp_path / "trajectories"))
    trainer = sft_trainer(model, tokenizer, exported("messages", "--actor", "human"), tmp_path)
    [turns] = trained_turns(trainer, tokenizer)
    commands = [json.loads(turn)["command"] for turn in turns]
    assert commands == ["read_file", "run_python", "search_and_replace", "submit"]
    assert takes_a_step(trainer)


def test_steps_train_on_good_actions_only(exported, start, model, tokenizer, tmp_path):
    session = start(TASK)
    session.step({"command": "read_file", "filepath": "\ud800 missing.py"})
    session.step({"command": "list_directory"})
    session.step({"command": "submit"})
    trainer = sft_trainer(model, tokenizer, exported("steps", "--min-score", 0), tmp_path)
    turns = list(trained_turns(trainer, tokenizer))
    assert turns == [['{"command": "list_directory"}'], ['{"command": "submit"}']]
    assert takes_a_step(trainer)


def test_tool_calls_train(cli, exported, model, tokenizer, tmp_path):
    cli("run", TASK, "--agent", "oracle")
    # The small model's own template drops tool calls.
    template = Path(trl.__file__).parent / "chat_templates/qwen2_5.jinja"
    tokenizer.chat_template = template.read_text()
    data = exported("tools")
    trainer = sft_trainer(model, tokenizer, data, tmp_path)
    [turns] = trained_turns(trainer, tokenizer)
    calls = [json.loads(turn.split("<tool_call>")[1].split("</tool_call>")[0]) for turn in turns]
    made = [call for message in data[0]["messages"] for call in message.get("tool_calls", ())]
    assert calls == [call["function"] for call in made]
    assert takes_a_step(trainer)


def test_a_dataset_folder_trains_with_its_reasoning(cli, model, tokenizer, tmp_path):
    cli("run", TASK, "--agent", "investigator", "--seeds", "0-2")
    cli("export", "trajectories", "--dataset", "set", "--notes", "--reasoning", "--validation", 0.3)
    data = datasets.load_dataset(str(tmp_path / "set"), cache_dir=str(tmp_path / "cache"))
    assert {split: len(rows) for split, rows in data.items()} == {"train": 2, "validation": 1}
    # The small model's own template drops reasoning.
    template = Path(trl.__file__).parent / "chat_templates/qwen3.jinja"
    tokenizer.chat_template = template.read_text()
    trainer = sft_trainer(model, tokenizer, data["train"].take(1), tmp_path)
    [turns] = trained_turns(trainer, tokenizer)
    said = [message for message in data["train"][0]["messages"] if message["role"] == "assistant"]
    for turn, message in zip(turns, said, strict=True):
        assert f"<think>\n{message['reasoning_content']}\n</think>" in turn
        assert turn.endswith(message["content"])
    assert takes_a_step(trainer)


def test_pairs_train(cli, exported, model, tokenizer, tmp_path):
    for agent in ("oracle", "noop"):
        cli("run", TASK, "--agent", agent)
    config = trl.DPOConfig(str(tmp_path), **ONE_STEP)
    data = exported("dpo")
    trainer = trl.DPOTrainer(model, args=config, train_dataset=data, processing_class=tokenizer)
    [row] = trainer.train_dataset
    assert "read_file" in tokenizer.decode(row["chosen_ids"])
    assert "submit" in tokenizer.decode(row["rejected_ids"])
    assert takes_a_step(trainer)


@pytest.mark.parametrize("name", ["messages", "steps", "tools", "sharegpt"])
def test_what_first_appears_late_in_a_file_still_loads(exported, start, tmp_path, name):
    unusual = {"command": "read_file", "filepath": "pipeline.py", "start_line": 2, "contains": "é"}
    for number, actions in enumerate([[], [unusual, {"command": "odd", "list": [1, None]}, 7]]):
        session = start(TASK, number, record_to=tmp_path / f"trajectories/{number}")
        session.add_note("Why")
        for action in [*actions, {"command": "submit"}]:
            session.step(action)
    # With so small a chunk, the types are guessed from the first row alone.
    assert len(exported(name, "--min-score", 0, "--notes", chunksize=100)) >= 2
