"""What became of each step of some notes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias, overload

from exactreg.document import Document, Printable
from exactreg.proofreading.items import Relation, Unread

if TYPE_CHECKING:
    from exactreg.proof.evidence.counterexample import Counterexample
    from exactreg.proof.verdict import Verdict

Status: TypeAlias = Literal["proved", "wrong", "doubtful", "definition", "skipped"]
STATUSES: tuple[Status, ...] = ("wrong", "doubtful", "proved", "definition", "skipped")
MOST_SUGGESTIONS = 5


@dataclass(frozen=True, eq=False)
class Step:
    """One relation sign in displayed mathematics."""

    relation: Relation
    status: Status
    reason: str
    read: str | None = None  # The step as it was understood, in the plain text of claims.
    verdict: Verdict | None = None  # It has the certificate, or the counterexample.
    declarations: tuple[str, ...] = ()  # Those that would let a skipped step be checked.
    notes: tuple[str, ...] = ()  # The readings and assumptions that it rests on. The reason repeats them.
    shares_slip: bool = False  # It fails through the same bad line as the failed step before it.

    def __repr__(self) -> str:
        return f"Step(line={self.line}, status={self.status!r}, reason={self.reason!r})"

    @property
    def file(self) -> str:
        return self.relation.file

    @property
    def line(self) -> int:
        return self.relation.line

    @property
    def counterexample(self) -> Counterexample | None:
        return self.verdict.counterexample if self.verdict is not None else None


class Proofreading(Printable, Sequence[Step]):
    """The steps of some notes, in their order. `model` is a model's name, or the path of the declarations."""

    def __init__(
        self,
        file: str,
        model: str,
        steps: Iterable[Step],
        unread: Iterable[Unread] = (),
        model_guessed: bool = False,
    ) -> None:
        self.file, self.model, self.model_guessed = file, model, model_guessed
        self.steps, self.unread = tuple(steps), tuple(unread)

    def _document(self) -> Document:
        from exactreg.reports.proofreading import findings

        return findings([self])

    @property
    def counts(self) -> dict[Status, int]:
        """The number of steps of each status."""
        counted = Counter(step.status for step in self.steps)
        return {status: counted[status] for status in STATUSES}

    @property
    def findings(self) -> list[tuple[Step, ...]]:
        """The wrong and doubtful steps. The links that one bad line spoils stand together, its own first."""
        found: list[tuple[Step, ...]] = []
        for step in self.steps:
            if step.status in ("wrong", "doubtful"):
                found.append((*(found.pop() if step.shares_slip and found else ()), step))
        return found

    @property
    def suggestions(self) -> list[tuple[str, int]]:
        """The few declarations that most skipped steps lack, each with the number of those steps."""
        wanted = Counter(text for step in self.steps for text in step.declarations)
        return wanted.most_common(MOST_SUGGESTIONS)

    def __len__(self) -> int:
        return len(self.steps)

    @overload
    def __getitem__(self, key: int) -> Step: ...
    @overload
    def __getitem__(self, key: slice) -> Sequence[Step]: ...
    def __getitem__(self, key: int | slice) -> Step | Sequence[Step]:
        return self.steps[key]
