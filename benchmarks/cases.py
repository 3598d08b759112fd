"""What a benchmark consists of, and how it is timed."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

ROUNDS = 7
_FEWEST_ROUNDS = 3
_SECONDS_PER_SIDE = 4.0  # A slow side stops early once it has had this long.
_PAUSE = 0.2  # BLAS threads spin after a call, and would slow the next side.
_TOLERANCE = 1e-6

# Takes the case's input and gives numbers, such as coefficients followed by standard errors.
Run = Callable[[Any], Any]


@dataclass(frozen=True)
class Peer:
    """Another tool at the same work. It may give only the first of exactreg's numbers."""

    name: str
    run: Run
    speedup: float | None  # The target: the peer's time over exactreg's. A known loss has none.
    prepare: Run = lambda data: data  # Puts the input in the peer's own form, and is not timed.


@dataclass(frozen=True)
class Case:
    """Work to time, against peers or a limit in seconds. `prepare` makes the input, and is not timed."""

    work: str
    prepare: Callable[[], Any]
    run: Run
    peers: Sequence[Peer] = ()
    limit: float | None = None
    rounds: int = ROUNDS


@dataclass(frozen=True)
class Result:
    """One comparison: with a peer, or else with the case's limit."""

    case: Case
    seconds: float
    peer: Peer | None = None
    peer_seconds: float = math.nan

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds

    @property
    def met(self) -> bool:
        if self.peer:
            return self.ratio >= (self.peer.speedup or 0)
        return self.case.limit is not None and self.seconds <= self.case.limit


def measure(case: Case) -> Iterator[Result]:
    """Time each side in turn, so that a busy spell hits them alike, and keep each one's best."""
    data = case.prepare()
    runs = [case.run, *(peer.run for peer in case.peers)]
    inputs = [data, *(peer.prepare(data) for peer in case.peers)]
    times: list[list[float]] = [[] for _ in runs]
    answers: list[Any] = [None] * len(runs)
    for finished in range(case.rounds):
        for side, run in enumerate(runs):
            if finished < _FEWEST_ROUNDS or sum(times[side]) < _SECONDS_PER_SIDE:
                time.sleep(_PAUSE if case.peers else 0)
                start = time.perf_counter()
                answers[side] = run(inputs[side])
                times[side].append(time.perf_counter() - start)
    for peer, answer, seconds in zip(case.peers, answers[1:], times[1:]):
        require_agreement(answers[0], answer, f"{case.work}: exactreg and {peer.name} disagree")
        yield Result(case, min(times[0]), peer, min(seconds))
    if case.limit is not None:
        yield Result(case, min(times[0]))


def require_agreement(ours: Any, theirs: Any, complaint: str) -> None:
    ours, theirs = np.asarray(ours, dtype=float), np.asarray(theirs, dtype=float)
    if not len(theirs):
        raise AssertionError(complaint)
    np.testing.assert_allclose(ours[: len(theirs)], theirs, _TOLERANCE, equal_nan=False, err_msg=complaint)
