"""The refusal of a step. It does not need the prover."""

from typing import TYPE_CHECKING

from exactreg.errors import ExactregError

if TYPE_CHECKING:
    from exactreg.proof.verdict import Verdict


class StepError(ExactregError):
    """A step that is refuted, or that is neither proved nor refuted. `verdict` says which."""

    def __init__(self, line: int, verdict: "Verdict") -> None:
        super().__init__(line, verdict)
        self.line, self.verdict, self.counterexample = line, verdict, verdict.counterexample

    def __str__(self) -> str:
        if self.verdict.status == "refuted":
            return f"Line {self.line} is wrong.\n\n{self.verdict}"
        return (
            f"Line {self.line} is neither proved nor refuted: {self.verdict.claim}\n"
            f"{self.verdict.reason} Take a smaller step, or give a hint."
        )
