"""Read and write the files of a source."""

import json


def read_rows(path):
    lines = path.read_bytes().split(b"\n")[:-1]
    return [json.loads(line) for line in lines]


def append_rows(path, rows):
    with open(path, "a", encoding="utf-8") as target:
        for row in rows:
            target.write(json.dumps(row, ensure_ascii=False) + "\n")


def list_shards(folder):
    paths = folder.glob("shard-*.jsonl")
    return sorted(paths, key=lambda path: int(path.stem.removeprefix("shard-")))


def open_output(folder):
    path = folder / "kept.jsonl"
    path.touch()
    data = path.read_bytes()
    path.write_bytes(data[: data.rfind(b"\n") + 1])
    return path
