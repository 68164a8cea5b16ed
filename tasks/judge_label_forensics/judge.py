"""The judge's batches, and the logs that they leave."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

from curator_tui.toolkit import Rng

# A score is `slope * rating + intercept`.
REVERSED = [(-1, 11), (-1, 10)]
STRETCHED = [(10, 0), (0.5, 0), (11, -10), (2, -1), (0.5, 2.5)]
OFFSET_HOURS = [-8, -5, -3.5, 0, 5.5, 9]
FAILURES = ["timeout", "refused", "error", "cancelled", "broken", "partial"]
FAILURES += ["not ok", "ok?", "OK", "ok ", ""]
START = datetime(2024, 3, 4, tzinfo=UTC)


@dataclass(eq=False)
class Call:
    item_id: str
    rating: int | None
    """None when the call fails."""
    minute: int
    request_id: str = ""
    seconds: float | None = None
    """Past the minute, where it matters."""
    failure: str | None = None
    """The status if the call fails, where it matters."""


@dataclass(eq=False)
class Batch:
    scale: tuple[float, float]
    offset_hours: float
    name: str = ""
    calls: list[Call] = field(default_factory=list)


class Judge:
    def __init__(self, rng: Rng) -> None:
        self._rng = rng
        self._request_ids = iter(rng.distinct(2_000, lambda: rng.digits(4)))
        self._swaps: list[tuple[Call, Call]] = []
        self._unanswered: list[str] = []
        offsets = iter(rng.shuffled(OFFSET_HOURS) * 3)
        self.plain = [Batch((1, 0), next(offsets)) for _ in range(4)]
        self.weak = Batch((1, 0), next(offsets))
        self.reversed = [Batch(scale, next(offsets)) for scale in REVERSED]
        self.stretched = [Batch(scale, next(offsets)) for scale in rng.sample(STRETCHED, 2)]
        self.stretched += [
            Batch(scale, next(offsets))
            for scale in [(250, -1250), (0.001, 0.99), (-10, 100), (1, -1), (0.07, 0.3)]
        ]
        self.batches = rng.shuffled([*self.plain, self.weak, *self.reversed, *self.stretched])
        numbers = rng.sample(range(10, 40), len(self.batches))
        for number, batch in zip(numbers, self.batches, strict=True):
            batch.name = f"batch-{number}"
        # One name is the start of another.
        self.plain[0].name = self.plain[1].name[:-1]

    def ask(self, batch: Batch, item_id: str, rating: int | None, minute: int = 0) -> Call:
        minute = minute or self._rng.between(1, 9_000)
        batch.calls.append(Call(item_id, rating, minute, next(self._request_ids)))
        return batch.calls[-1]

    def answer_out_of_order(self, first: Call, second: Call) -> None:
        self._swaps.append((first, second))

    def never_answer(self, item_id: str) -> None:
        self._unanswered.append(item_id)

    def logs(self) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """The requests and the results."""
        partner = dict(self._swaps) | {second: first for first, second in self._swaps}
        requests, results = [], []
        for batch in self.batches:
            for call in self._rng.shuffled(batch.calls):
                requests.append(_request(batch, call.request_id, call.item_id))
                results.append(self._result(batch, partner.get(call, call)))
        requests += [_request(batch, next(self._request_ids), item) for item in self._unanswered]
        return requests, results

    def _result(self, batch: Batch, call: Call) -> dict[str, Any]:
        slope, intercept = batch.scale
        seconds = self._rng.between(0, 59) if call.seconds is None else call.seconds
        moment = START + timedelta(minutes=call.minute, seconds=seconds)
        rating = call.rating or self._rng.between(1, 10)
        zone = timezone(timedelta(hours=batch.offset_hours))
        failure = self._rng.pick(FAILURES) if call.failure is None else call.failure
        return {
            "batch": batch.name,
            "request_id": call.request_id,
            "status": "ok" if call.rating else failure,
            "score": round(slope * rating + intercept, 3),
            "finished_at": moment.astimezone(zone).isoformat(),
        }


def _request(batch: Batch, request_id: str, item_id: str) -> dict[str, str]:
    return {"batch": batch.name, "request_id": request_id, "item_id": item_id}
