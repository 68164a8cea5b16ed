"""Reinforcement learning on curation tasks, with TRL's GRPOTrainer.

    python examples/grpo.py [MODEL] [STEPS]

The default model only shows that the loop runs: it is far too small to earn a reward.
"""

import sys
from functools import partial
from typing import Any

from datasets import Dataset
from transformers import AutoTokenizer
from trl import GRPOConfig, GRPOTrainer
from trl.chat_template_utils import qwen2_5_chat_template, supports_tool_calling

from curator_tui import CuratorTools

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def make_trainer(model: str, steps: int, folder: str, **settings: Any) -> GRPOTrainer:
    tokenizer = AutoTokenizer.from_pretrained(model)
    if not supports_tool_calling(tokenizer):
        tokenizer.chat_template = qwen2_5_chat_template
    # `CuratorTools.reset` gets each row, and the objective that it returns is added to the prompt.
    prompt = [{"role": "user", "content": "Use the tools to do this task, then submit."}]
    rows = [{"prompt": prompt, "task_id": "task_1_bias", "seed": seed} for seed in range(1000)]
    defaults = {
        "num_generations": 2,
        "per_device_train_batch_size": 2,
        "max_completion_length": 256,
    }
    return GRPOTrainer(
        model,
        processing_class=tokenizer,
        train_dataset=Dataset.from_list(rows),
        environment_factory=partial(CuratorTools, record_to=f"{folder}/trajectories"),
        args=GRPOConfig(folder, max_steps=steps, bf16=False, report_to=[], **defaults | settings),
    )


if __name__ == "__main__":
    name = sys.argv[1] if len(sys.argv) > 1 else SMALL_MODEL
    make_trainer(name, int(sys.argv[2]) if len(sys.argv) > 2 else 1, "grpo-run").train()
