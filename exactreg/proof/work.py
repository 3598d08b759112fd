"""A budget that counts work and not time, so that a verdict always reads the same."""

from exactreg.proof.budget import Budget, ExhaustedError

_MOST_WORK = 2000


class Work(Budget):
    def __init__(self) -> None:
        super().__init__(float("inf"))
        self.left = _MOST_WORK

    def check(self) -> None:
        self.left -= 1
        if self.left < 0:
            raise ExhaustedError("The statement is too long to compare.")
