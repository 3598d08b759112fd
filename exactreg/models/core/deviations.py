"""Whether equations and worksheets are set out in deviations from the means."""

from exactreg.errors import ExactregError
from exactreg.models.core.estimates import Model


def obstacle_to_deviations(fit: Model, ones: bool) -> str | None:
    """Why the means cannot be taken out. With `ones`, no other constant column will do as its intercept."""
    one = fit.problem.intercept
    if one is None:
        return "the model has no intercept"
    if one not in fit.kept:
        return "the intercept is aliased with earlier terms"
    if ones and not fit.problem.is_ones(one):
        return "the intercept is not a column of ones"
    return "the model has no slope beside its intercept" if fit.rank == 1 else None


def in_deviations(manner: str, asked: bool | None, obstacle: str | None) -> bool:
    """As asked. By default Yule and Fisher work in deviations, and Yule's correlations always need them."""
    if asked not in (None, True, False):
        raise ExactregError(f"deviations must be True, False or None, not {asked!r}.")
    if obstacle and (asked or manner == "yule"):
        subject = "The yule layout" if manner == "yule" else "Working in deviations from the means"
        raise ExactregError(f"{subject} needs an intercept and a slope, but {obstacle}.")
    return not obstacle and manner in ("yule", "fisher") if asked is None else bool(asked)
