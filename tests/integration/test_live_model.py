import json

from transformers import AutoTokenizer

from curator_tui.core.recording_files import read_recording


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
