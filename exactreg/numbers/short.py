"""Whether a number that is only enclosed may be a fraction or a decimal short enough to print in full."""

from flint import arb, fmpq

from exactreg.numbers.precision import FIRST_RUNG, working
from exactreg.numbers.real import Real

_LONGEST_DENOMINATOR = 10**7
_DECIMAL_DIGITS = 15


def may_be_short(value: object) -> bool:
    if not isinstance(value, Real):
        return value is not None
    ball = value.ball(FIRST_RUNG)
    if ball.rel_accuracy_bits() < 60:
        return True
    with working(2 * FIRST_RUNG):
        return (
            ball.contains_integer()
            or ball.overlaps(arb(f"{float(ball):.{_DECIMAL_DIGITS}g}"))
            or _holds_convergent(ball)
        )


def _holds_convergent(ball: arb) -> bool:
    """A fraction with a small denominator that lies so close is a convergent of the midpoint."""
    middle = ball.mid().fmpq()
    top, bottom = int(middle.p), int(middle.q)
    earlier, last = (0, 1), (1, 0)
    while bottom:
        whole, rest = divmod(top, bottom)
        following = whole * last[0] + earlier[0], whole * last[1] + earlier[1]
        if following[1] >= _LONGEST_DENOMINATOR:
            break
        earlier, last, top, bottom = last, following, bottom, rest
    return bool(ball.overlaps(arb(fmpq(*last))))
