"""Turn the judge's results into one rating for each item."""

from collections import defaultdict
from datetime import datetime


def succeeded(result):
    return result["status"] == "ok"


def finish_time(result):
    return datetime.fromisoformat(result["finished_at"])


def calibration_points(results, known):
    points = defaultdict(list)
    for result in filter(succeeded, results):
        if result["item_id"] in known:
            points[result["batch"]].append((known[result["item_id"]], result["score"]))
    return points


def to_rating(score, points):
    (low, low_score), (high, high_score) = min(points), max(points)
    return round(low + (score - low_score) * (high - low) / (high_score - low_score))


def latest_ratings(results, known):
    points = calibration_points(results, known)
    latest = {}
    for result in sorted(results, key=finish_time):
        if succeeded(result):
            latest[result["item_id"]] = result
    return {
        item_id: to_rating(result["score"], points[result["batch"]])
        for item_id, result in latest.items()
    }
