"""The index of a speech data set, in Parquet and CSV shards. The styles are pandas and polars."""

import io

from curator_tui.toolkit import csv_text, sentence

ONE_STYLE = True
PHASES = {
    "ingest": "What happens to the shards as they come in.",
    "cleaning": "Repairs to single columns.",
    "joins": "What other tables add to a clip.",
    "dedup": "Removal of clips that were uploaded twice.",
    "filters": "Rules that decide whether a clip stays.",
    "balance": "Limits on what any one speaker contributes.",
    "features": "Columns that are worked out from the others.",
    "release": "The order of the published index.",
}
PROJECTS = ["clipindex", "voiceprep", "asr_manifest", "speechset", "readaloud", "utterances"]
INPUTS = ["clips", "uploads", "shards", "recordings"]
OUTPUTS = ["index.jsonl", "clips.jsonl", "asr_train.jsonl", "validated.jsonl"]
SOURCES = [
    *("web-recorder", "android", "ios", "studio-a", "studio-b", "phone-line", "field-kit"),
    *("library-booth", "schools", "partner-radio", "museum-booth", "bulk-upload"),
]
FIELD_NAMES = [
    "source source collector origin",
    "speaker speaker speaker_id contributor",
    "session session session_id",
    "recorded_at recorded_at started_at timestamp",
    "duration_ms duration_ms length_ms",
    "transcript transcript sentence utterance",
    "checksum checksum audio_hash",
    "licence licence license",
    "device device microphone",
]
VARIABLES = [{"df": "df"}, {"df": "df"}, {"df": "clips"}, {"df": "frame"}]
SCHEMA = """It is a folder of Parquet and CSV shards, read in the order of their names; in a CSV shard an empty cell is null. Each row is one recorded clip:

- `id`: unique text.
- `source`: what collected it, one of $SOURCES.
- `speaker`: a text of digits, or null for an anonymous clip. `session`: the sitting that it was recorded in.
- `country`: a two-letter code, or null.
- `recorded_at`: the time in UTC, written as in `2024-03-09T14:05:00Z`.
- `duration_ms`: its length in whole milliseconds.
- `transcript`: the words that are spoken. `checksum`: a digest of the audio. `device`: what recorded it. `licence`: its terms. Each is null when it is not known.
- `up_votes` and `down_votes`: how many listeners accepted and rejected it, or null if nobody counted.

Whole numbers are written as whole numbers in the output, never as `3.0`."""
TICKETS = [
    "I spot-checked the {new|latest|rebuilt} index against the shards. {symptom} Could you repair the pipeline?",
    '{Name} from {the speech team|data review|release engineering} reported this: "{symptom}" Please fix it before we publish.',
    "The {month} release of the speech set is on hold. {symptom} Can you find the cause?",
    "This job was ported from a notebook by {name}, who has since moved on. {symptom} Please put it right.",
    "There are no errors or warnings in the log, but the index is off. {symptom}",
]
HELPERS = """
import json

TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"
"""
IO = [
    r'''
import pandas as pd

WHOLE_NUMBERS = ["duration_ms", "up_votes", "down_votes"]

def read_shard(path):
    if path.suffix == ".parquet":
        shard = pd.read_parquet(path, dtype_backend="numpy_nullable")
    else:
        shard = pd.read_csv(path, dtype="string", keep_default_na=False, na_values="")
    kinds = {name: "Int64" if name in WHOLE_NUMBERS else "string" for name in shard}
    return shard.astype(kinds)

def check_columns(paths, shards):
    """A shard with other columns would be padded with nulls, without a word."""
    for path, shard in zip(paths, shards):
        odd = set(shard.columns) ^ set(shards[0].columns)
        if odd:
            raise ValueError(f"{path} and {paths[0]} differ in {sorted(odd)}")

def read_rows(folder):
    paths = sorted(folder.iterdir())
    shards = [read_shard(path) for path in paths]
    check_columns(paths, shards)
    return pd.concat(shards, ignore_index=True)

def write_rows(df, path):
    plain = df.astype(object).where(df.notna(), None)
    with open(path, "w", encoding="utf-8") as file:
        for record in plain.to_dict("records"):
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
''',
    r"""
import polars as pl

SHARD_FORMATS = (".parquet", ".csv")
WHOLE_NUMBERS = ["duration_ms", "up_votes", "down_votes"]

def read_shard(path):
    if path.suffix == ".parquet":
        shard = pl.read_parquet(path)
    else:
        shard = pl.read_csv(path, infer_schema=False)
    return shard.with_columns(pl.col(WHOLE_NUMBERS).cast(pl.Int64))

def list_shards(folder):
    paths = sorted(folder.iterdir())
    strays = [path.name for path in paths if path.suffix not in SHARD_FORMATS]
    if strays:
        raise ValueError(f"{folder} has files that are not shards: {strays}")
    return paths

def read_rows(folder):
    shards = [read_shard(path) for path in list_shards(folder)]
    return pl.concat(shards, how="vertical_relaxed")

def write_rows(df, path):
    df.write_ndjson(path)
""",
]

_REGIONS = {"GB": "EU", "IE": "EU", "DE": "EU", "IN": "AS", "KE": "AF", "AU": "OC", "BR": "SA"}
_ACCENTS = ["northern", "southern", "coastal", "highland", "urban", "second language"]


def speaker(draft, *, listed=True):
    """A speaker whom no other row has."""
    number = draft.unique("{10000-99999}")
    if listed:
        entry = {"speaker": number, "birth_year": draft.rng.between(1950, 2004)}
        draft.side["speakers.csv"].append(entry | {"accent": draft.rng.pick(_ACCENTS)})
    return number


def moment(draft, day=None):
    day = day or f"2024-{draft.rng.between(1, 12):02}-{draft.rng.between(10, 28)}"
    return draft.fill(day + "T{10-12}:{10-59}:{10-59}Z")


def row(draft):
    rng, said = draft.rng, sentence(draft.rng)
    if not draft.side["countries.csv"]:
        draft.side["countries.csv"] += [{"country": c, "region": r} for c, r in _REGIONS.items()]
    return {
        "source": rng.pick(draft.sources),
        "speaker": speaker(draft),
        "session": draft.unique("s{1000-9999}"),
        "country": rng.pick(list(_REGIONS)),
        "recorded_at": moment(draft),
        "duration_ms": len(said.split()) * rng.between(340, 460) + 7,
        "transcript": said,
        "checksum": rng.ids(1)[0],
        "device": rng.pick(["headset", "laptop", "phone", "usb mic"]),
        "licence": rng.pick(["cc0", "cc0", "cc-by"]),
        "up_votes": rng.between(3, 6),
        "down_votes": rng.pick([0, 0, 1]),
    }


def input_files(folder, rows):
    import pyarrow as pa
    import pyarrow.parquet as pq

    third = len(rows) // 3 + 1
    files, table = {}, pa.Table.from_pylist(rows)
    for number in range(2):
        stream = io.BytesIO()
        pq.write_table(table.slice(number * third, third), stream)
        files[f"{folder}/part_{number}.parquet"] = stream.getvalue()
    return files | {f"{folder}/part_2.csv": csv_text(rows[2 * third :])}
