"""Time one Python library on one case: ``contenders.py LIBRARY CASE FOLDER``.

Each library has a function that imports it and gives its cases. A case fits a model
through the library's public calls, and gives the fitted values.
"""

import json
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

Cases = dict[str, Callable[[pd.DataFrame], Any]]
GRID = np.linspace(0.01, 0.99, 200)
XS = ["x1", "x2", "x3", "x4"]
TUNED = "s(x1) + s(x2) + s(x3) + s(x4) + g"


def islp7() -> Cases:
    from islp7 import cross_validate, gam, glm, lm, loess, smooth_spline

    degrees = [f"wage ~ poly(age, {degree})" for degree in range(1, 21)]
    fixed = "y ~ s(x1, 6) + s(x2, 4) + s(x3, 8) + s(x4, 4) + g"
    return {
        "lm_wage": lambda d: lm("wage ~ ns(age, 5) + education", d).fitted,
        "glm_wage": lambda d: glm("I(wage > 250) ~ poly(age, 4)", d, "binomial").fitted,
        "lm_large": lambda d: lm("y ~ ns(x1, 10) + g", d).fitted,
        "cv_wage": lambda d: cross_validate(degrees, d)["error"][:8],
        "spline_wage": lambda d: smooth_spline(d.age, d.wage).fitted,
        "spline_large": lambda d: smooth_spline(d.x1, d.y).fitted,
        "loess_wage": lambda d: loess(d.age, d.wage).fitted,
        "lowess_wage": lambda d: loess(d.age, d.wage, 2 / 3, 1, 3).fitted,
        "loess_exact": lambda d: loess(d.x1, d.y).fitted,
        "lowess_exact": lambda d: loess(d.x1, d.y, 2 / 3, 1, 3).fitted,
        "loess_drawn": lambda d: loess(d.x1, d.y).predict(GRID),
        "surface_exact": lambda d: loess(d[["x1", "x2"]], d.y).fitted,
        "surface_default": lambda d: loess(d[["x1", "x2"]], d.y).fitted,
        "gam_wage": lambda d: (
            gam("wage ~ s(year, 4) + s(age, 5) + education", d).fitted
        ),
        "gam_large": lambda d: gam(fixed, d).fitted,
        "reml_medium": lambda d: gam(f"y ~ {TUNED}", d).fitted,
        "reml_large": lambda d: gam(f"y ~ {TUNED}", d).fitted,
        "logistic_large": lambda d: gam(f"hit ~ {TUNED}", d, "binomial").fitted,
    }


def statsmodels() -> Cases:
    import statsmodels.api as sm
    from statsmodels.formula.api import glm, ols

    def lowess(x: pd.Series, y: pd.Series) -> Any:
        return sm.nonparametric.lowess(y, x, return_sorted=False)

    natural = "{} ~ cr({}, df={}, constraints='center') + {}".format
    quartic = "I(1 * (wage > 250)) ~ " + " + ".join(
        f"I((age / 50)**{k})" for k in range(1, 5)
    )
    return {
        "lm_wage": lambda d: (
            ols(natural("wage", "age", 5, "education"), d).fit().fittedvalues
        ),
        "glm_wage": lambda d: (
            glm(quartic, d, family=sm.families.Binomial()).fit().fittedvalues
        ),
        "lm_large": lambda d: ols(natural("y", "x1", 10, "g"), d).fit().fittedvalues,
        "lowess_wage": lambda d: lowess(d.age, d.wage),
        "lowess_exact": lambda d: lowess(d.x1, d.y),
    }


def sklearn() -> Cases:
    from sklearn.linear_model import LinearRegression, LogisticRegression
    from sklearn.model_selection import KFold, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import (
        PolynomialFeatures,
        SplineTransformer,
        StandardScaler,
    )

    def spline(x: pd.Series, g: pd.Series, y: pd.Series, df: int) -> Any:
        basis = SplineTransformer(df - 1, knots="quantile", include_bias=False)
        columns = np.hstack(
            [basis.fit_transform(x.to_frame()), pd.get_dummies(g, drop_first=True)]
        )
        return LinearRegression().fit(columns, y).predict(columns)

    def powers(degree: int, model: Any) -> Any:
        return make_pipeline(StandardScaler(), PolynomialFeatures(degree), model)

    def logistic(d: pd.DataFrame) -> Any:
        model = powers(
            4, LogisticRegression(C=1e10, solver="newton-cholesky", tol=1e-8)
        )
        return model.fit(d[["age"]], d.wage > 250).predict_proba(d[["age"]])[:, 1]

    def cv(d: pd.DataFrame) -> Any:
        x, how = d[["age"]].to_numpy(), {"scoring": "neg_mean_squared_error"}
        folds = KFold(10, shuffle=True, random_state=0)
        models = (powers(degree, LinearRegression()) for degree in range(1, 21))
        return [-cross_val_score(m, x, d.wage, cv=folds, **how).mean() for m in models][
            :8
        ]

    return {
        "lm_wage": lambda d: spline(d.age, d.education, d.wage, 5),
        "glm_wage": logistic,
        "lm_large": lambda d: spline(d.x1, d.g, d.y, 10),
        "cv_wage": cv,
    }


def scipy() -> Cases:
    from scipy.interpolate import make_smoothing_spline

    def spline(d: pd.DataFrame) -> Any:  # SciPy takes no ties, so pool them
        pooled = d.groupby("age").wage.agg(["mean", "size"])
        return make_smoothing_spline(pooled.index, pooled["mean"], pooled["size"])(
            d.age
        )

    return {"spline_wage": spline}


def pygam() -> Cases:
    from pygam import LinearGAM, f, s

    def spline(d: pd.DataFrame) -> Any:
        x = d[["age"]].to_numpy()
        return LinearGAM(s(0)).gridsearch(x, d.wage, progress=False).predict(x)

    def additive(d: pd.DataFrame) -> Any:
        x = np.column_stack([d.year, d.age, d.education.cat.codes])
        terms = s(0, n_splines=7, lam=5) + s(1, lam=400) + f(2, lam=0)
        return LinearGAM(terms).fit(x, d.wage).predict(x)

    return {"spline_wage": spline, "gam_wage": additive}


PLAIN = {"boundary_policy": "noboundary", "scaling_method": "mar"}


def fastlowess() -> Cases:
    from fastlowess import Lowess

    def fit(x: pd.Series, y: pd.Series, **options: Any) -> Any:
        return Lowess(2 / 3, **PLAIN, **options).fit(x.to_numpy(float), y.to_numpy()).y

    return {
        "lowess_wage": lambda d: fit(d.age, d.wage),
        "lowess_exact": lambda d: fit(d.x1, d.y, delta=0.0),
    }


def fastloess() -> Cases:
    from fastloess import Loess

    def fit(x: pd.Series | pd.DataFrame, y: pd.Series, **options: Any) -> Any:
        options |= {"boundary_degree_fallback": False}  # or its ends are only linear
        model = Loess(0.75, iterations=0, degree="quadratic", **PLAIN, **options)
        return model.fit(x.to_numpy(float).ravel(), y.to_numpy())

    def surface(d: pd.DataFrame, **options: Any) -> Any:
        return fit(d[["x1", "x2"]], d.y, dimensions=2, **options).y

    def drawn(d: pd.DataFrame) -> Any:
        result = fit(d.x1, d.y)
        order = np.argsort(result.x)
        return np.interp(GRID, result.x[order], result.y[order])

    return {
        "loess_wage": lambda d: fit(d.age, d.wage).y,
        "loess_exact": lambda d: fit(d.x1, d.y, surface_mode="direct").y,
        "loess_drawn": drawn,
        "surface_exact": lambda d: surface(d, surface_mode="direct"),
        "surface_default": surface,
    }


def mgcv_rust() -> Cases:
    from mgcv_rust import Gam

    def fit(d: pd.DataFrame, response: str, family: str) -> Any:
        x = pd.get_dummies(d[[*XS, "g"]], drop_first=True, dtype=float)
        linear = {name: "parametric" for name in x if name not in XS}
        options = {"k_default": 20, "discrete": True, "predictor_basis_map": linear}
        return (
            Gam(family=family, method="fREML", **options)
            .fit(x, d[response])
            .predict(x[:200])
        )

    return {
        "reml_medium": lambda d: fit(d, "y", "gaussian"),
        "reml_large": lambda d: fit(d, "y", "gaussian"),
        "logistic_large": lambda d: fit(d, "hit", "binomial"),
    }


def read(folder: Path) -> pd.DataFrame:
    """Read Wage, or the simulated columns."""
    if (folder / "Wage.csv").exists():
        return pd.read_csv(folder / "Wage.csv", dtype={"education": "category"})
    columns = {path.stem: np.fromfile(path) for path in folder.glob("*.f64")}
    return pd.DataFrame(columns).astype({"g": "category"})


def median_time(work: Callable[[], Any], budget: float = 2.0) -> float:
    """Repeat for about the budget in seconds, and give the median time."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 300:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    library, case, folder = sys.argv[1:]
    work, data = globals()[library]()[case], read(Path(folder))
    answer = np.asarray(work(data))[:200].tolist()  # this run also warms it up
    seconds = median_time(lambda: work(data))
    status = Path("/proc/self/status").read_text(encoding="utf-8")  # for peak memory
    print(json.dumps({"seconds": seconds, "answer": answer, "status": status}))
