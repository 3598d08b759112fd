"""The normal equations as a scalar system, in a choice of styles."""

from exactreg.document import Document, Json
from exactreg.errors import ExactregError, checks_flags, require_choice, whole_number
from exactreg.models.core.deviations import in_deviations, obstacle_to_deviations
from exactreg.models.estimators.iv import TwoStageFit
from exactreg.reports.equations.base import Layout, Solved
from exactreg.reports.equations.modern import Fisher, Modern
from exactreg.reports.equations.observations import Gauss, Legendre
from exactreg.reports.equations.yule import Yule
from exactreg.reports.fits import notes

_LAYOUTS: dict[str, type[Layout]] = {
    "modern": Modern,
    "legendre": Legendre,
    "gauss": Gauss,
    "yule": Yule,
    "fisher": Fisher,
}
STYLES = tuple(_LAYOUTS)
MAX_PLACES = 1_000


@checks_flags
def normal_equations(
    fit: Solved,
    style: str = "modern",
    deviations: bool | None = None,
    show: str = "both",
    places: int | None = None,
) -> Document:
    require_choice("style", style, STYLES)
    require_choice("value of show", show, ("both", "symbols", "numbers"))
    if places is not None:
        if fit.arithmetic.name == "symbolic":
            raise ExactregError("places needs numbers, and the data of this fit hold sympy expressions.")
        places = whole_number("places", places, 0, MAX_PLACES)
    projection = fit.projection if isinstance(fit, TwoStageFit) and fit.endogenous else None
    if style != "modern" and (projection is not None or not fit.problem.weighting.is_diagonal):
        raise ExactregError(
            f"The {style} style is written in plain or weighted sums of products, which are not the sums "
            f"of {fit.method.lower()}. Use the modern style."
        )
    obstacle = obstacle_to_deviations(fit, ones=style == "yule")
    if not obstacle and projection is not None and fit.problem.intercept not in projection.exogenous:
        obstacle = "the intercept is not among the instruments"
    deviations = in_deviations(style, deviations, obstacle)
    layout = _LAYOUTS[style](fit, deviations, show != "numbers", show != "symbols", places)
    problem = fit.problem
    blocks = layout.blocks()

    def data() -> Json:
        figures: dict[str, Json] = {
            "terms": [problem.names[j] for j in layout.columns],
            "matrix": [row[:-1] for row in layout.sums],
            "right": [row[-1] for row in layout.sums],
            "params": fit.params,
        }
        if layout.is_symbolic:
            from exactreg.reports.fits.symbols import as_texts

            figures = {key: as_texts(value) for key, value in figures.items()}
        return {"style": style, "deviations": deviations, **figures}

    manner = "" if style == "modern" else f" in the manner of {style.title()}"
    return Document(notes.title(f"Normal equations{manner}", problem), blocks + notes.rank_notes(fit), data)
