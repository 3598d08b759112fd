"""The topics by name. Each is a derivation file."""

from pathlib import Path

from exactreg.errors import require_choice

_FOLDER = Path(__file__).with_name("topics")
# The order of a course. A topic that is not named here comes last.
_COURSE = (
    "simple-regression through-the-origin two-predictors polynomial normal-equations hat-matrix "
    "sums-of-squares r-squared unbiasedness covariance error-variance gauss-markov maximum-likelihood "
    "t-and-f-tests intervals restricted one-way-anova frisch-waugh-lovell omitted-variables "
    "variance-inflation mallows-cp leverage leave-one-out cooks-distance sandwich weighted generalized "
    "ridge lasso two-stage moore-penrose"
)


def written() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.derivation"))


def source(name: str) -> str:
    """The text of a topic's file, whose first line is its title."""
    require_choice("topic", name, written())
    return (_FOLDER / f"{name}.derivation").read_text("utf-8")


def titles() -> dict[str, str]:
    found = {name: source(name).partition("\n")[0].removeprefix("title ") for name in written()}
    return {name: found[name] for name in (*_COURSE.split(), *found) if name in found}
