"""What the rules are stated with."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from exactreg.proof.kernel.meaning import ZERO, Fact
from exactreg.proof.kernel.polynomials import Polynomial
from exactreg.proof.kernel.steps import CertificateStep, require

Facts = Iterator[Fact]


class InferenceRule(NamedTuple):
    reason: str
    conclusions: Callable[[CertificateStep], Facts]


class Rules(dict[str, InferenceRule]):
    def add(self, name: str, reason: str) -> Callable[[Callable[[CertificateStep], Facts]], None]:
        """A decorator. Certificates cite the name, and printed proofs give the reason."""
        return lambda conclusions: self.update({name: InferenceRule(reason, conclusions)})


def zero(*matrices: Polynomial) -> Facts:
    return (Fact(ZERO, matrix) for matrix in matrices)


def product(a: Polynomial, b: Polynomial) -> Polynomial:
    """A true matrix product, never a multiple."""
    require(a.shape[1] == b.shape[0], "the shapes do not fit")
    return a * b


def sandwich(side: Polynomial, core: Polynomial) -> Polynomial:
    return product(product(side.T, core), side)
