import math

from transformers import AutoTokenizer

from curator_tui.core.recording_files import read_recording
from examples.grpo import SMALL_MODEL, make_trainer

CALL = '<tool_call>\n{"name": "execute_pipeline", "arguments": {}}\n</tool_call><|im_end|>'


def test_one_grpo_step_plays_episodes_through_the_tools(tmp_path):
    # A model this small never calls a tool by itself, so its sampling is steered towards one.
    tokenizer = AutoTokenizer.from_pretrained(SMALL_MODEL)
    cue, call = tokenizer.encode("<|im_start|>assistant\n"), tokenizer.encode(CALL)
    steering = [[cue + call[: length + 1], 100.0] for length in range(len(call))]
    trainer = make_trainer(
        SMALL_MODEL,
        1,
        str(tmp_path),
        generation_kwargs={"sequence_bias": steering},
        max_tool_calling_iterations=1,
        max_completion_length=400,
        save_strategy="no",
        use_cpu=True,
    )
    result = trainer.train()

    assert result.global_step == 1 and math.isfinite(result.training_loss)
    assert trainer.state.log_history[-1]["rewards/CuratorTools/mean"] == 0
    episodes = [read_recording(path) for path in (tmp_path / "trajectories").iterdir()]
    assert [[step.command for step in e.steps] for e in episodes] == [["execute_pipeline"]] * 2
    assert all(episode.end for episode in episodes)
