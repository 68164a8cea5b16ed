"""What needs no torch. tests/integration has real tokenizers, tensors and a DataLoader."""

import json
import subprocess
import sys

import pytest

from curator_tui import InContextLearningCodeEvalDataset

BEGIN, END = 1, 2


class Characters:
    pad_token_id, eos_token_id, model_max_length = None, END, 10**30

    def __call__(self, text, add_special_tokens, verbose):
        ids = list(map(ord, text))
        return {"input_ids": [BEGIN, *ids, END] if add_special_tokens else ids}


@pytest.fixture
def make(tmp_path):
    rows = (
        {"task_id": name, "prompt": name, "entry_point": "f", "test": "t"}
        | {"canonical_solution": name.upper()}
        for name in ("a", "bb", "cccccccc")
    )
    path = tmp_path / "problems.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return lambda **options: InContextLearningCodeEvalDataset(str(path), Characters(), **options)


def text_of(item):
    kept = zip(item["prompt"], item["attention_mask"], strict=True)
    return "".join(chr(token) for token, is_real in kept if is_real)


def test_rows_repeat_in_a_run_and_are_padded_on_the_left(make):
    dataset = make(generations_per_sample=2, pad_tok_id=ord("a"))
    assert [item["sample_id"] for item in dataset] == [0, 0, 1, 1, 2, 2]
    assert dataset[0]["prompt"] == [ord("a")] * 7 + [BEGIN, ord("a"), ord(" ")]
    assert dataset[0]["attention_mask"] == [False] * 7 + [True] * 3


def test_examples_are_seeded_and_never_the_row_itself(make):
    words = {"prompt_string": "Go", "prelimiter": "Q", "continuation_delimiter": "="}
    seen = {text_of(make(num_fewshot=1, fewshot_random_seed=s, **words)[0]) for s in range(20)}
    assert seen == {"\x01Go\nQbb=BB\nQa=", "\x01Go\nQcccccccc=CCCCCCCC\nQa="}
    assert list(make(num_fewshot=1)) == list(make(num_fewshot=1))
    assert text_of(make(num_fewshot=9)[0]).count("\n") == 2


@pytest.mark.parametrize("max_seq_len", range(2, 30))
def test_a_prompt_is_cut_on_the_left_and_leaves_room_to_answer(make, max_seq_len):
    dataset = make(max_seq_len=max_seq_len)
    assert "\x01cccccccc ".endswith(text_of(dataset[2]))
    room = max_seq_len - len(dataset[2]["prompt"])
    assert 1 <= dataset.generation_kwargs["max_new_tokens"] <= room


def test_generation_settings_are_overridden_key_by_key(make):
    dataset = make(max_seq_len=12, generation_kwargs={"max_new_tokens": 9, "top_p": 0.5})
    assert text_of(dataset[2]) == "cc "
    assert dataset.generation_kwargs == {
        "pad_token_id": END,
        "num_beams": 1,
        "do_sample": True,
        "use_cache": True,
        "temperature": 0.2,
        "eos_token_id": END,
        "max_new_tokens": 9,
        "top_p": 0.5,
    }


@pytest.mark.parametrize(
    "options",
    [{"pass_at_k": 2}, {"pass_at_k": [1, 2]}, {"pass_at_k": []}, {"generations_per_sample": 0}],
)
def test_impossible_counts_are_value_errors(make, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        make(**options)


def test_the_hubs_settings_leave_a_local_file_alone(make):
    settings = {"hf_loading_vars": {"split": "test"}, "hf_parsing_map": {"prompt": ["text"]}}
    assert list(make(**settings)) == list(make(hf_loading_vars=None, hf_parsing_map={}))
    assert list(make(**settings)) == list(make())


def test_importing_it_loads_no_torch():
    check = "from curator_tui import InContextLearningCodeEvalDataset; import sys"
    subprocess.run(
        [sys.executable, "-c", f"{check}; assert 'torch' not in sys.modules"], check=True
    )
