"""Draw each training mix from a pool of documents."""

import json

from quotas import plan_quotas


def build_mix(mix, rows, min_quality):
    weights = {source["name"]: source["weight"] for source in mix["sources"]}
    rows = [row for row in rows if row["quality"] >= min_quality]
    pools = {name: [row for row in rows if row["source"] == name] for name in weights}
    quotas = plan_quotas(mix["target"], weights, pools)

    drawn = []
    for name, pool in pools.items():
        drawn += pool[: quotas.get(name, 0)]
    return [{"mix": mix["name"], **row} for row in drawn]


def main():
    with open("config.json", encoding="utf-8") as file:
        config = json.load(file)
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [json.loads(line) for line in source]

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for mix in config["mixes"]:
            mixed = build_mix(mix, rows, config["min_quality"])
            for row in mixed:
                target.write(json.dumps(row, ensure_ascii=False) + "\n")
            print(f"{mix['name']}: {len(mixed)} rows for a target of {mix['target']}")


if __name__ == "__main__":
    main()
