"""Filter the shards of one source, from wherever the last run stopped."""

from rules import Rules
from storage import append_rows, list_shards, open_output, read_rows


def resume_point(shards, output):
    """The shard to start in, and how many of its rows are done."""
    last_ids = [row["id"] for row in read_rows(output)[-1:]]
    for index, shard in enumerate(shards):
        for done, row in enumerate(read_rows(shard), 1):
            if row["id"] in last_ids:
                return index, done
    return 0, 0


def finish(folder, config):
    shards = list_shards(folder)
    output = open_output(folder)
    rules = Rules(config)
    for row in read_rows(output):
        rules.admit(row)

    first, done = resume_point(shards, output)
    added = 0
    for shard in shards[first:]:
        rows = read_rows(shard)
        kept = [row for row in rows[done:] if rules.admit(row)]
        append_rows(output, kept)
        added += len(kept)
        done = 0
    return added
