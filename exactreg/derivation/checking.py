"""The refusal of a step. It does not need the prover."""

from typing import TYPE_CHECKING

from exactreg.errors import ExactregError

if TYPE_CHECKING:
    from exactreg.proof.verdict import Verdict

IN_PROSE = "in prose"  # The title of a check that a paragraph or a reason asks for.
TO_TYPESET = (
    r"If it is not a claim, write it between \( and \): it is then typeset, and marked as not checked."
)


class StepError(ExactregError):
    """A step that is refuted, or that is neither proved nor refuted. `verdict` says which."""

    def __init__(self, line: int, verdict: "Verdict", is_prose: bool = False) -> None:
        super().__init__(line, verdict, is_prose)
        self._advice = f"\n\n{TO_TYPESET}" if is_prose else ""
        self.line, self.verdict, self.counterexample = line, verdict, verdict.counterexample

    def __str__(self) -> str:
        if self.verdict.status == "refuted":
            return f"Line {self.line} is wrong.\n\n{self.verdict}{self._advice}"
        return (
            f"Line {self.line} is neither proved nor refuted: {self.verdict.claim}\n"
            f"{self.verdict.reason} Take a smaller step, or give a hint.{self._advice}"
        )
