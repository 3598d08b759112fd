"""Results as pandas objects. pandas is needed for nothing else, so it is imported here."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from exactreg.errors import ExactregError

if TYPE_CHECKING:
    import pandas as pd


def labelled(
    values: np.ndarray, rows: "pd.Index | Sequence[str] | None", columns: "pd.Index | Sequence[str] | None"
) -> "pd.Series | pd.DataFrame":
    try:
        import pandas as pd
    except ImportError:
        raise ExactregError("to_pandas() needs pandas. Install it with: pip install pandas") from None
    return pd.Series(values, rows) if values.ndim == 1 else pd.DataFrame(values, rows, columns)


def frame(columns: Mapping[str, object], rows: "pd.Index | Sequence[str]") -> "pd.DataFrame":
    """Results side by side, as floats. An interval takes two columns."""
    parts = {name: np.asarray(values, float) for name, values in columns.items()}
    names = [
        each
        for name, part in parts.items()
        for each in ([name] if part.ndim == 1 else [f"{name}_lower", f"{name}_upper"])
    ]
    return labelled(np.column_stack(list(parts.values())), rows, names)
