import json
from pathlib import Path

from huggingface_hub import snapshot_download
from transformers import AutoTokenizer

from curator_tui.agents.driver import agent_steps
from curator_tui.agents.model_settings import ModelOptions
from curator_tui.agents.specs import load_agent
from curator_tui.core.recording import Budgets
from curator_tui.core.recording_files import read_recording
from tests.integration.conftest import serving


def test_a_real_model_plays_and_is_sent_what_the_export_holds(
    cli, tmp_path, small_model, model_url
):
    agent = ("--agent", f"openai:{small_model}", "--base-url", model_url, "--max-tokens", 16)
    # The server ignores seeds, so only greedy replies are the same each time.
    result = json.loads(cli("run", "tutorial", *agent, "--temperature", 0, "--json").stdout)
    assert result["outcome"] in ("submitted", "out_of_steps")
    replies = [step.reply for step in read_recording(tmp_path / result["trajectory"]).steps]
    assert any(reply.text for reply in replies)
    assert all(0 < reply.completion_tokens <= 16 for reply in replies)
    cli("verify", "trajectories")

    cli("export", "trajectories", "--min-score", 0, "-o", "rows.jsonl")
    messages = json.loads((tmp_path / "rows.jsonl").read_text())["messages"]
    template = AutoTokenizer.from_pretrained(small_model).apply_chat_template
    prompts = [messages[:end] for end in range(2, len(messages), 2)]
    counts = [len(template(prompt, add_generation_prompt=True)["input_ids"]) for prompt in prompts]
    assert counts == [reply.prompt_tokens for reply in replies]


def with_a_parser_for_calls(model, folder):
    """The server reads tool calls only where the tokenizer says how they are written."""
    for file in Path(snapshot_download(model)).iterdir():
        (folder / file.name).symlink_to(file.resolve())
    call = {
        "open_pattern": r"\s*<tool_call>",
        "close": "</tool_call>",
        "content": "json",
        "repeats": True,
    }
    template = {
        "defaults": {"role": "assistant"},
        "start_anchor": "<|start_of_role|>assistant<|end_of_role|>",
        "fields": {
            "tool_calls": call | {"transform": {"type": "function", "function": "{content}"}},
            "content": {"close_pattern": r"\s*<\|end_of_text\|>", "content": "text"},
        },
    }
    path = folder / "tokenizer_config.json"
    config = json.loads(path.read_text())
    path.unlink()
    path.write_text(json.dumps(config | {"response_template": template}))
    return str(folder)


def test_a_real_model_plays_by_native_tool_calls(start, tmp_path):
    model = with_a_parser_for_calls("ibm-granite/granite-4.0-350m", tmp_path)
    session = start("tutorial", budgets=Budgets(steps=2))
    with serving(model, tmp_path, "--dtype", "float32") as url:
        prompt = "You repair code. Begin by calling read_file on pipeline.py."
        options = ModelOptions(
            model, url, tool_calls=True, temperature=0, max_tokens=48, system_prompt=prompt
        )
        first, second = agent_steps(session, load_agent("openai", options))
    assert first.reply.calls[0].id, "only a call that the server parsed has an id"
    assert first.observation.last_command_status == "Success"
    # The server took the call and its answer back, or the prompt could not have grown by them.
    assert second.reply.prompt_tokens > first.reply.prompt_tokens + first.reply.completion_tokens
