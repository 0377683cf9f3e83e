"""The smoothing spline: tightly against its definition, and loosely against R."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from islp7 import gam, smooth_spline

pytestmark = pytest.mark.filterwarnings("error")
SEEDS = st.integers(0, 10_000)


def exact_fit(x, y, lam):
    """Solve Reinsch's equations (R + lam Q'Q) g'' = Q'y to 80 digits; x is sorted."""
    with localcontext(prec=80):
        x, y = (np.array([Decimal(v) for v in a]) for a in (x, y))
        lam, h, m = Decimal(lam), np.diff(x), len(x) - 2
        a, c = 1 / h[:-1], 1 / h[1:]
        b = -a - c
        main = (h[:-1] + h[1:]) / 3 + lam * (a * a + b * b + c * c)
        one = [*(h[1:-1] / 6 + lam * (b[:-1] * a[1:] + c[:-1] * b[1:])), 0, 0]
        two = [*(lam * c[:-2] * a[2:]), 0, 0]
        main, right = [*main, 1, 1], [*(a * y[:-2] + b * y[1:-1] + c * y[2:]), 0, 0]
        for i in range(m):
            near, far = one[i] / main[i], two[i] / main[i]
            main[i + 1] -= near * one[i]
            main[i + 2] -= far * two[i]
            one[i + 1] -= near * two[i]
            right[i + 1] -= near * right[i]
            right[i + 2] -= far * right[i]
        bend = [0] * (m + 2)
        for i in reversed(range(m)):
            bend[i] = (right[i] - one[i] * bend[i + 1] - two[i] * bend[i + 2]) / main[i]
        for shift, column in enumerate((a, b, c)):
            y[shift : shift + m] -= lam * column * np.array(bend[:m])
        return y.astype(float)


def dense_smoother(x, weights, lam):
    """Give S = N (N'WN + lam K)^-1 N'W, where N picks each row's distinct x."""
    knots, group = np.unique(x, return_inverse=True)
    h, pick = np.diff(knots), np.eye(len(knots))[group]
    q = np.diff(np.diff(np.eye(len(knots)), axis=0) / h[:, None], axis=0)
    r = (
        np.diag((h[:-1] + h[1:]) / 3)
        + np.diag(h[1:-1] / 6, 1)
        + np.diag(h[1:-1] / 6, -1)
    )
    left = pick.T * weights
    return pick @ np.linalg.solve(left @ pick + lam * q.T @ np.linalg.solve(r, q), left)


def tied_sample(seed, n=40):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 30, n) / 3
    return x, np.sin(x) + rng.normal(0, 0.4, n), rng.integers(1, 4, n)


SHAPES = {
    "even": lambda rng, n: np.linspace(0, 1, n),
    "uniform": lambda rng, n: rng.random(n),
    "skewed": lambda rng, n: rng.lognormal(0, 2, n),
    "clustered": lambda rng, n: rng.integers(0, 5, n) + rng.normal(0, 1e-3, n),
    "outlier": lambda rng, n: np.append(rng.random(n - 1), 1e4),
}


def shaped_sample(shape, n):
    rng = np.random.default_rng(n)
    x = np.sort(SHAPES[shape](rng, n))
    return x, np.sin(np.linspace(0, 9, n)) + rng.normal(0, 0.5, n)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("n", "df", "tolerance"),
    [
        *[(4, 3, 1e-6), (60, 2.01, 1e-6), (60, 7, 1e-6), (60, 45, 1e-6)],
        *[(1500, 3, 1e-6), (1500, 25, 1e-6), (1500, None, 1e-6)],
        *[(5000, 6, 1e-3), (5000, 400, 1e-3), (5000, None, 1e-3)],
    ],
)
def test_it_is_the_exact_minimiser(shape, n, df, tolerance):
    x, y = shaped_sample(shape, n)
    curve = smooth_spline(x, y, df=df)
    assert_allclose(
        curve.fitted, exact_fit(x, y, curve.lam), atol=tolerance * y.std(), rtol=0
    )
    assert_allclose(curve.leverage.sum(), df or curve.df, rtol=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_spline_in_a_gam_is_the_exact_one_too(shape):
    x, y = shaped_sample(shape, 3000)
    fit = gam("y ~ s(x, df=7)", {"x": x, "y": y})
    exact = exact_fit(x, y, smooth_spline(x, y, df=8).lam)
    assert_allclose(fit.fitted, exact, atol=1e-3 * y.std(), rtol=0)


@given(SEEDS, st.floats(-3, 3))
def test_fit_leverages_and_df_are_those_of_the_dense_matrix(seed, log_lam):
    x, y, weights = tied_sample(seed)
    curve = smooth_spline(x, y, lam=10**log_lam, weights=weights)
    matrix = dense_smoother(x, weights, 10**log_lam)
    assert_allclose(curve.fitted, matrix @ y, atol=1e-7)
    assert_allclose(curve.leverage, matrix.diagonal(), atol=1e-7)
    assert_allclose(curve.df, matrix.trace(), atol=1e-6)
    variance = weights @ (y - matrix @ y) ** 2 / (len(y) - matrix.trace())
    assert_allclose(
        curve.band(x).se ** 2, variance * matrix.diagonal() / weights, rtol=1e-6
    )


@given(SEEDS, st.sampled_from(["gcv", "loo"]))
@example(2807, "gcv")  # two valleys side by side
def test_the_search_finds_the_global_minimum(seed, criterion):
    x, y, weights = tied_sample(seed)

    def score(lam):
        matrix = dense_smoother(x, weights, lam)
        own = matrix.diagonal() if criterion == "loo" else matrix.diagonal().mean()
        return weights @ ((y - matrix @ y) / (1 - own)) ** 2

    lam = smooth_spline(x, y, criterion=criterion, weights=weights).lam
    assert score(lam) <= min(map(score, np.logspace(-5, 5, 80))) * (1 + 1e-5)


def test_the_cliffs_of_leave_one_out_do_not_mislead_the_search():
    """In tiny clusters a leverage nears one, and the score leaps by powers of ten."""
    for seed in range(300):
        rng = np.random.default_rng(seed)
        x, y = rng.integers(0, 4, 15) + rng.normal(0, 0.01, 15), rng.normal(size=15)
        curves = smooth_spline(x, y, criterion="loo"), smooth_spline(x, y, df=2)
        chosen, line = (np.sum((c.residuals / (1 - c.leverage)) ** 2) for c in curves)
        assert chosen < 1.01 * line, seed


@pytest.mark.parametrize("seed", range(12))
def test_the_search_is_precise_near_interpolation_and_stops_short_of_it(seed):
    x, ones = np.arange(80.0), np.ones(80)
    steps = np.random.default_rng(seed).normal(size=81)
    y = np.cumsum(steps[1:] + 0.5 * steps[:-1])
    matrices = [dense_smoother(x, ones, lam) for lam in np.logspace(-3, 0, 300)]
    allowed = [m for m in matrices if m.trace() <= 76]
    best = min(allowed, key=lambda m: np.linalg.norm(y - m @ y) / (80 - m.trace()))
    assert_allclose(smooth_spline(x, y).df, best.trace(), atol=0.15)


@pytest.mark.parametrize("n", [400, 20_000])
def test_the_search_sees_a_fast_wave_past_a_slow_one(n):
    rng, x, cycles = np.random.default_rng(0), np.linspace(0, 1, n), n // 25
    truth = 3 * np.sin(4 * x) + np.sin(2 * np.pi * cycles * x)
    curve = smooth_spline(x, truth + rng.normal(0, 0.5, n))
    assert curve.df > 2 * cycles
    assert np.std(curve.fitted - truth) < 0.25


@pytest.mark.parametrize("n", [5000, 100_000, 1_000_000])
def test_many_random_rows_give_a_smooth_curve(n):
    rng = np.random.default_rng(n)
    x = rng.random(n)
    curve = smooth_spline(x, np.sin(6 * x) + rng.normal(size=n))
    assert 5 < curve.df < 35
    assert np.std(curve.fitted - np.sin(6 * x)) < 6 / np.sqrt(n)


@given(SEEDS)
def test_integer_weights_are_repeated_rows(seed):
    x, y, weights = tied_sample(seed)
    repeated = smooth_spline(x.repeat(weights), y.repeat(weights), df=6)
    weighted = smooth_spline(x, y, df=6, weights=weights)
    assert_allclose(weighted.fitted, repeated.predict(x), atol=1e-8)


def test_a_zero_weight_is_a_deleted_row():
    x, y, _ = tied_sample(1)
    kept = (x > 1) & ((x < 4) | (x > 6))
    for size in ({"df": 5}, {}):
        deleted = smooth_spline(x[kept], y[kept], **size).predict(x)
        assert_allclose(
            smooth_spline(x, y, weights=kept, **size).fitted, deleted, atol=1e-5
        )


@given(SEEDS)
def test_the_limits_of_lambda_are_a_line_and_the_means(seed):
    x, y, _ = tied_sample(seed)
    for size in ({"lam": 1e14}, {"lam": np.inf}, {"df": 2}):
        curve = smooth_spline(x, y, **size)
        assert_allclose(curve.fitted, np.polyval(np.polyfit(x, y, 1), x), atol=1e-8)
        assert_allclose(curve.df, 2)
    for size in ({"lam": 1e-14}, {"lam": 0}, {"df": len(set(x))}):
        means = [y[x == value].mean() for value in x]
        assert_allclose(smooth_spline(x, y, **size).fitted, means, atol=1e-8)


def test_it_goes_on_straight_with_the_slope_that_it_had():
    x, y, _ = tied_sample(0)
    curve = smooth_spline(x, y, df=8)
    for end, outward in ((x.min(), -1), (x.max(), 1)):
        at = end + outward * np.array([-1e-4, 0, 1, 50])
        slopes = np.diff(curve.predict(at)) / np.diff(at)
        assert_allclose(slopes, slopes[0], rtol=1e-6)


@pytest.mark.parametrize("y", [np.full(30, 7.0), 2.0 * np.arange(30)])
def test_a_response_with_no_noise_is_reproduced(y):
    curve = smooth_spline(np.arange(30), y)
    assert_allclose(curve.fitted, y, atol=1e-9)
    assert curve.df < 2.01


def test_it_is_near_r(r_splines, data):
    case, table = r_splines, data(r_splines["data"])
    x, y, weights = table[case["x"]], table[case["y"]], table.get(case["weights"])
    curve = smooth_spline(x, y, df=case["asked"], weights=weights)
    assert_allclose(
        curve.predict(case["new"]), case["at_new"], atol=1e-3 * y.std(), rtol=0
    )
    assert_allclose(curve.df, case["df"], rtol=1e-3)


def test_published_values(wage):
    curve = smooth_spline(wage.age, wage.wage, df=4)
    assert_allclose(curve.lam, 78505.24, rtol=1e-7)
    expected = [74.725336, 117.218727, 116.672447, 99.178206]
    assert_allclose(curve.predict([20, 40, 60, 80]), expected, rtol=1e-8)
    assert round(smooth_spline(wage.age, wage.wage).df, 4) == 6.4715
    assert round(smooth_spline(wage.age, wage.wage, criterion="loo").df, 4) == 6.82


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"df": 11}, "at least 11 distinct .* only 10"),
        ({"df": 1.5}, "at least 2"),
        ({"lam": -1}, "at least 0"),
        ({"df": 3, "lam": 1}, "not both"),
        ({"criterion": "gvc"}, "did you mean 'gcv'"),
        ({"weights": [-1] * 10}, "negative"),
        ({"weights": [1, 2]}, "'weights' has 2"),
    ],
)
def test_bad_arguments_are_explained(ten, arguments, message):
    with pytest.raises(ValueError, match=message):
        smooth_spline(ten.x, ten.y, **arguments)


@pytest.mark.parametrize("n", [20, 30, 100])
def test_gcv_seldom_chases_the_noise_in_a_small_sample(n):
    samples = np.random.default_rng(n).normal(size=(200, 2, n))
    dfs = np.array([smooth_spline(x, x + noise).df for x, noise in samples])
    assert np.mean(dfs > 0.55 * n) < 0.05


def test_weights_of_any_size_are_safe():
    x, y = shaped_sample("uniform", 200)
    silenced = smooth_spline([*x, 9999], [*y, 0], weights=[1] * 200 + [0])
    assert_allclose(silenced.fitted[:200], smooth_spline(x, y).fitted, atol=1e-6)
    for weights in (np.exp(-100 * x**2), np.where(np.arange(200) == 70, 1e9, 1)):
        assert np.isfinite(smooth_spline(x, y, weights=weights).fitted).all()
        curve = smooth_spline(x[::10], y[::10], df=3, weights=weights[::10])
        exact = dense_smoother(x[::10], weights[::10], curve.lam) @ y[::10]
        assert_allclose(curve.fitted[:5], exact[:5], atol=1e-4)


@pytest.mark.parametrize("criterion", ["gcv", "loo"])
def test_adding_a_steep_line_changes_no_choice(criterion):
    x, y = shaped_sample("uniform", 200)
    plain, steep = (smooth_spline(x, y + k * x, criterion=criterion) for k in (0, 1e8))
    assert_allclose(steep.df, plain.df, rtol=1e-5)
