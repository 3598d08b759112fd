"""What became of a claim, and of several."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, overload

from exactreg.document import Document, Printable
from exactreg.errors import ExactregError, UndecidedError, UnknownNameError, checks_flags, suggestion
from exactreg.proof.conclusions import Checked, hypothesis_texts, proviso_texts
from exactreg.proof.evidence.counterexample import Counterexample
from exactreg.proof.language.claim import Claim

if TYPE_CHECKING:
    import sympy

Status: TypeAlias = Literal["proved", "refuted", "unknown"]


class _Outcome(Printable):
    status: Status

    def __bool__(self) -> bool:
        """True if proved and False if refuted. Unknown is neither, and raises an UndecidedError."""
        if self.status == "unknown":
            raise UndecidedError("An unknown verdict is neither true nor false. Test its status instead.")
        return self.status == "proved"


@dataclass(frozen=True, repr=False, eq=False)
class Verdict(_Outcome):
    """Proved with a certificate, refuted with a counterexample, or unknown with the reason.

    Lists and dicts are handed out as copies, so that editing one changes nothing here.
    """

    status: Status
    reason: str
    parsed: Claim
    checked: Checked | None = None  # What the checker found the certificate to show.
    _certificate: dict[str, Any] | None = None
    _counterexample: Counterexample | None = None
    name: str | None = None

    def _document(self) -> Document:
        from exactreg.reports.proofs.verdicts import verdict

        return verdict(self)

    @property
    def claim(self) -> str:
        return self.parsed.text

    @property
    def understood(self) -> str:
        """The claim as it was read, with every product and size written out."""
        return self.parsed.understood

    @property
    def provisos(self) -> list[str]:
        """Beyond the hypotheses: what must be invertible or not 0, and the sizes that must be at least 1."""
        return proviso_texts(self.checked) if self.checked else []

    @property
    def hypotheses(self) -> list[str]:
        """The hypotheses that the proof used."""
        return hypothesis_texts(self.checked) if self.checked else []

    @property
    def certificate(self) -> dict[str, Any] | None:
        """The proof as JSON data, for `er.check`."""
        return copy.deepcopy(self._certificate)

    @property
    def counterexample(self) -> Counterexample | None:
        return copy.deepcopy(self._counterexample)

    @checks_flags
    def to_sympy(self, keep_names: bool = False) -> sympy.Basic | tuple[sympy.Basic, ...]:
        """The claim as an unevaluated sympy relation, or a tuple of them for a chain such as 0 <= h <= 1.

        Abbreviations such as H are written out, or with `keep_names` become symbols.
        """
        from exactreg.proof.language.export import to_sympy

        goals = tuple(to_sympy(goal, self.parsed, keep_names=keep_names) for goal in self.parsed.goals)
        return goals[0] if len(goals) == 1 else goals

    @checks_flags
    def proof(self, full: bool = False) -> Document:
        """The printed verdict. With `full`, it has every step, and cites nothing from the catalogue."""
        return self.lettered(full=full)

    @checks_flags
    def lettered(
        self,
        transpose: Literal["prime", "T"] = "prime",
        bold: bool = False,
        renamed: Mapping[str, str] | None = None,
        full: bool = False,
    ) -> Document:
        """The printed verdict in a course's notation: "prime" or "T", bold matrices, and other names.

        With `full`, the proof has every step, and cites nothing from the catalogue.
        """
        from exactreg.reports.proofs.verdicts import verdict

        return verdict(self, transpose=transpose, bold=bold, renamed=renamed, full=full)


class Verdicts(_Outcome, Sequence[Verdict]):
    """The verdicts of several claims, by position or name. It prints one line for each.

    `bad_lines` has the errors of any lines that were left out.
    """

    def _document(self) -> Document:
        from exactreg.reports.proofs.verdicts import overview

        return overview(self)

    def __init__(self, verdicts: Iterable[Verdict], bad_lines: Iterable[str] = ()) -> None:
        self._verdicts = tuple(verdicts)
        self.bad_lines = tuple(bad_lines)

    @property
    def status(self) -> Status:  # type: ignore[override]
        """Refuted if any claim is, else unknown if any is or if a bad line was left out, else proved."""
        statuses = {verdict.status for verdict in self}
        if "refuted" in statuses:
            return "refuted"
        return "unknown" if self.bad_lines or "unknown" in statuses else "proved"

    @checks_flags
    def proofs(
        self,
        transpose: Literal["prime", "T"] = "prime",
        bold: bool = False,
        renamed: Mapping[str, str] | None = None,
        full: bool = False,
    ) -> Document:
        """A document with every verdict in full. The options are those of `Verdict.lettered`."""
        from exactreg.reports.proofs.verdicts import in_full

        return in_full(self, transpose=transpose, bold=bold, renamed=renamed, full=full)

    def __len__(self) -> int:
        return len(self._verdicts)

    @overload
    def __getitem__(self, key: int | str) -> Verdict: ...
    @overload
    def __getitem__(self, key: slice) -> Sequence[Verdict]: ...
    def __getitem__(self, key: int | str | slice) -> Verdict | Sequence[Verdict]:
        if not isinstance(key, str):
            return self._verdicts[key]
        named = {verdict.name: verdict for verdict in reversed(self._verdicts) if verdict.name}
        if key not in named:
            raise UnknownNameError(f"No claim is named {key!r}. {suggestion(key, named)}")
        return named[key]


class BadLinesError(ExactregError):
    """Some lines of a claim file have errors. `verdicts` are those of its other claims."""

    def __init__(self, message: str, verdicts: Verdicts) -> None:
        super().__init__(message)
        self.verdicts = verdicts
