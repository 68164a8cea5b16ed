"""Record, export, fine-tune, serve and play again, with a model small enough for a CPU.

    pip install -r requirements/integration.txt -e ".[llm]"
    python examples/fine_tune.py FOLDER

docs/export.md has the results of a run.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")
BASIC = ("--commands", "basic")  # Their prompt is the shortest, which matters on a CPU.


def curator(*arguments):
    subprocess.run([sys.executable, "-m", "curator_tui", *map(str, arguments)], check=True)


def fine_tune(model, rows, steps, folder):
    import torch
    from datasets import load_dataset
    from trl import SFTConfig, SFTTrainer

    on_gpu = torch.cuda.is_available()
    config = SFTConfig(
        output_dir=str(folder),
        max_steps=steps,
        per_device_train_batch_size=1,
        learning_rate=8e-4,
        warmup_steps=2,
        max_length=None,  # The default would cut off the end of each chat, where the fix is.
        assistant_only_loss=True,
        use_cpu=not on_gpu,
        bf16=on_gpu or torch.cpu._is_avx512_bf16_supported(),
        model_init_kwargs={"dtype": torch.float32},
        activation_checkpointing=False,
        logging_steps=5,
        save_strategy="no",
        report_to=[],
    )
    data = load_dataset("json", data_files=str(rows), split="train")
    trainer = SFTTrainer(model, args=config, train_dataset=data)
    if not on_gpu:  # Training only the last layers makes a step several times cheaper.
        trainer.model.requires_grad_(False)
        trainer.model.model.layers[-8:].requires_grad_(True)
    trainer.train()
    trainer.model.config.use_cache = True
    trainer.save_model(str(folder))


@contextmanager
def served(model, log):
    """Yield the base URL of an OpenAI-compatible server on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    serve = [Path(sys.executable).with_name("transformers"), "serve", model]
    serve += ["--host", "127.0.0.1", "--port", str(port)]
    serve += ["--dtype", "float32"]  # On a CPU, twice as fast as the bfloat16 that it is stored in.
    with log.open("w") as output, subprocess.Popen(serve, stdout=output, stderr=output) as server:
        try:
            while not is_listening(port):
                if server.poll() is not None:
                    sys.exit(f"The server did not start; see {log}")
                time.sleep(1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def play(model, tasks, seeds, out):
    """Play live episodes, and describe how they went."""
    with served(model, out.with_suffix(".log")) as url:
        agent = ["--agent", f"openai:{model}", "--base-url", url, "--max-tokens", 256]
        curator("run", *tasks, "--seeds", seeds, "--out", out, "--resume", *BASIC, *agent)
    files = out.glob("*.jsonl")
    events = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    steps = [event for event in events if event["type"] == "step"]
    scores = [event["score"] for event in events if event["type"] == "end"]
    valid = sum(step["invalid"] is None for step in steps)
    succeeded = sum(step["observation"]["last_command_status"] == "Success" for step in steps)
    return (
        f"{out.name}: {valid} of {len(steps)} actions valid ({valid / len(steps):.0%}),"
        f" {succeeded} succeeded; mean score {mean(scores):.2f} in {len(scores)} episodes"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="a new folder for all that the loop writes")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--tasks", nargs="+", default=["task_1_bias@v1"])
    parser.add_argument("--train-seeds", default="0-29")
    parser.add_argument("--test-seeds", default="1000-1001")
    parser.add_argument("--steps", type=int, default=30, help="training steps of one chat each")
    given = parser.parse_args()
    folder, tasks = given.folder.resolve(), given.tasks
    recorded, rows, tuned = folder / "recorded", folder / "train.jsonl", folder / "tuned"

    oracle = ["--agent", "oracle", "--seeds", given.train_seeds, "--out", recorded, "--resume"]
    curator("run", *tasks, *BASIC, *oracle)
    curator("export", recorded, "--format", "messages", "-o", rows)
    fine_tune(given.model, rows, given.steps, tuned)
    after = play(str(tuned), tasks, given.test_seeds, folder / "after")
    before = play(given.model, tasks, given.test_seeds, folder / "before")
    print(before, after, sep="\n")


if __name__ == "__main__":
    main()
