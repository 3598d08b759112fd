"""A likelihood from R's names for its family, link and variance."""

import copy
import re

from exactreg.errors import ExactregError, require_choice
from exactreg.models.estimators.glm.families import FAMILIES, Family
from exactreg.models.estimators.glm.likelihood import Likelihood

_VARIANCES = {
    "constant": "gaussian",
    "mu(1-mu)": "quasibinomial",
    "mu": "quasipoisson",
    "mu^2": "Gamma",
    "mu^3": "inverse.gaussian",
}
_CALL = re.compile(r"([\w.]+)\((.*)\)")


def likelihood_named(family: str, link: str | None = None, variance: str | None = None) -> Likelihood:
    """`family` may be a call, such as "binomial(link=probit)". Without a link, R's default is taken."""
    name, given = _arguments(family, {"link": link, "variance": variance})
    if re.match("negative.?bin", name, re.IGNORECASE):
        raise ExactregError(
            'There is no negative binomial family. For overdispersed counts, use "quasipoisson".'
        )
    name = {each.lower(): each for each in FAMILIES}.get(name.lower(), name)
    require_choice("family", name, [*FAMILIES, "quasi"])
    if name != "quasi" and given["variance"] is not None:
        raise ExactregError(f"variance= belongs to the quasi family, not to {name}.")
    chosen = _quasi(given["variance"]) if name == "quasi" else FAMILIES[name]
    pairings = {each.link.name: each for each in chosen.pairings}
    default = "identity" if name == "quasi" else next(iter(pairings))
    if (link := default if given["link"] is None else str(given["link"])) not in pairings:
        raise ExactregError(
            f"The {chosen.name} family does not take the {link} link. Its links are {', '.join(pairings)}."
        )
    return Likelihood(chosen, pairings[link])


def _arguments(family: str, given: dict[str, str | None]) -> tuple[str, dict[str, str | None]]:
    if not isinstance(family, str):
        raise ExactregError(
            f'Give the family by its name, such as "binomial", not as {type(family).__name__}.'
        )
    if not (call := _CALL.fullmatch(re.sub(r"[\s\"']", "", family))):
        return family, given
    if call[1].lower().startswith("negative"):
        return call[1], given
    for position, argument in zip(("link", "variance", ""), filter(None, call[2].split(","))):
        key, _, value = argument.rpartition("=")
        require_choice("argument of a family", key := key or position, list(given))
        if given[key] not in (None, value):
            raise ExactregError(f"The {key} is given twice, as {value} and as {given[key]}.")
        given[key] = value
    return call[1], given


def _quasi(variance: str | None) -> Family:
    """The family that has this variance, without its likelihood."""
    if variance is None:
        raise ExactregError(f"The quasi family needs variance=, one of {', '.join(_VARIANCES)}.")
    require_choice("variance", variance := str(variance).replace(" ", ""), list(_VARIANCES))
    family = copy.copy(FAMILIES[_VARIANCES[variance]])
    family.name, family.has_likelihood = f"quasi(variance={variance})", False
    return family
