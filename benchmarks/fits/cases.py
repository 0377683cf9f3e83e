"""The work to be timed, and its data."""

from typing import NamedTuple

import numpy as np


class Case(NamedTuple):
    """One row of the table."""

    title: str
    rows: int  # of simulated data, or 0 for Wage
    target: float  # how many times as fast as the fastest peer we aim to be
    peers: tuple[str, ...]
    same_answer: bool = True  # not if the peers only approximate ours, and roughly


CASES = {
    "lm_wage": Case(
        "`lm`, Wage, `ns(age, 5) + education`", 0, 2, ("R", "statsmodels", "sklearn")
    ),
    "glm_wage": Case(
        "`glm`, Wage, logistic quartic", 0, 2, ("R", "statsmodels", "sklearn")
    ),
    "lm_large": Case(
        "`lm`, 1e6 rows, `ns(x, 10)` and a factor",
        10**6,
        4,
        ("R", "statsmodels", "sklearn"),
    ),
    "cv_wage": Case("10-fold CV of degrees 1-20, Wage", 0, 10, ("R", "sklearn")),
    "spline_wage": Case("Smoothing spline by GCV, Wage", 0, 1, ("R", "scipy", "pygam")),
    "spline_large": Case("The same, 1e6 rows", 10**6, 10, ("R",)),
    "loess_wage": Case("loess, Wage", 0, 2, ("R", "fastloess")),
    "lowess_wage": Case("lowess, Wage", 0, 2, ("R", "statsmodels", "fastlowess")),
    "loess_exact": Case(
        "Exact loess at each of 1e4 rows", 10**4, 20, ("R", "fastloess")
    ),
    "lowess_exact": Case(
        "Exact robust lowess, 1e4 rows", 10**4, 5, ("R", "statsmodels", "fastlowess")
    ),
    "loess_drawn": Case(
        "loess of 1e5 rows, drawn at 200 points", 10**5, 2, ("R", "fastloess")
    ),
    "surface_exact": Case(
        "Exact loess surface at each of 1e4 rows", 10**4, 2, ("R", "fastloess")
    ),
    "surface_default": Case(
        "The same, where the peers interpolate", 10**4, 2, ("R", "fastloess"), False
    ),
    "gam_wage": Case("GAM with fixed df, Wage", 0, 2, ("R", "pygam")),
    "gam_large": Case(
        "GAM with fixed df, four smooths and a factor, 1e6 rows", 10**6, 10, ("R",)
    ),
    "reml_medium": Case("The same by REML, 1e5 rows", 10**5, 2, ("R", "mgcv_rust")),
    "reml_large": Case("The same by REML, 1e6 rows", 10**6, 3, ("R", "mgcv_rust")),
    "logistic_large": Case("Logistic, by REML, 1e6 rows", 10**6, 2, ("R", "mgcv_rust")),
}

SHAPES = {
    "uniform": lambda rng, n: rng.random(n),
    "skewed": lambda rng, n: rng.lognormal(0, 1.5, n),
    "tied": lambda rng, n: rng.integers(0, 200, n) / 200,
    "clustered": lambda rng, n: rng.integers(0, 4, n) + rng.normal(0, 0.01, n),
    "tight": lambda rng, n: rng.integers(0, 4, n) + rng.normal(0, 1e-5, n),
}


def simulate(rows: int, shape: str = "uniform") -> dict[str, np.ndarray]:
    """Make four predictors, a factor coded 0 to 4, and two responses."""
    rng = np.random.default_rng(rows)
    data = {f"x{j}": SHAPES[shape](rng, rows) for j in range(1, 5)}
    u1, u2, u3, u4 = (np.searchsorted(np.sort(x), x) / rows for x in data.values())
    g = rng.integers(0, 5, rows).astype(float)
    eta = np.sin(6 * u1) + 4 * (u2 - 0.5) ** 2 + np.exp(-30 * (u3 - 0.4) ** 2) + u4
    eta += g / 5 - 1.5
    hit = (rng.random(rows) < 1 / (1 + np.exp(-eta))).astype(float)
    return data | {"g": g, "y": eta + rng.normal(size=rows), "hit": hit}
