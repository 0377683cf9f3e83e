"""Local regression (chapter 8)."""

import copy
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from ..inputs import Array, as_count, as_real, require_distinct
from .curve import Curve, Smoother, read_scatter
from .pooling import Pool, pool
from .windows import direct_sums, running_sums

FIT, OWN, VARIANCE = range(3)  # the rows that a set of local fits comes back in
WIDE = 80  # with more distinct x in a window than this, running sums are quicker


class LoessSmoother(Smoother):
    """Fits a polynomial at each target, to its neighbours with tricube weights.

    The span is a share of the rows, as in R's ``loess``. With ``ties_count=False``
    it is a share of the distinct points, as in the ``lo`` of R's gam.
    """

    span: float

    def __init__(
        self,
        x: Array,
        weights: Array,
        span: float,
        degree: int,
        ties_count: bool = True,
    ) -> None:
        self.span, self.degree = as_real(span, "span", 0), as_count(degree, "degree", 0)
        if self.degree > 2:
            raise ValueError(f"'degree' must be 0, 1 or 2, not {degree}.")
        self.weights, self.robustness = weights, np.ones(1)
        self.points, x = _pool_rows(x)
        counts = np.bincount(self.points.group[weights > 0], minlength=len(x))
        self.counts = counts if ties_count else np.minimum(counts, 1)
        distinct, total = int(np.count_nonzero(counts)), int(self.counts.sum())
        require_distinct(distinct, max(2, self.degree + 1), f"Degree-{degree} loess")
        self.scale = _spread(x.repeat(self.counts, axis=0)) if x.shape[1] == 2 else 1
        self.x = x / self.scale
        self.neighbours = min(total, int(total * self.span + 1e-5))
        if self.neighbours <= self.degree:
            least = np.ceil(1000 * (self.degree + 1) / total) / 1000
            raise ValueError(f"'span' leaves too few points; use at least {least:g}.")

    def smooth(self, y: Array) -> Array:
        return self._curve(y, self.x, self.weights * self.robustness)[self.points.group]

    def predict(self, y: Array, x: Array) -> Array:
        targets, group = self._targets(x)
        return self._curve(y, targets, self.weights * self.robustness)[group]

    def variance(self, x: Array) -> Array:
        targets, group = self._targets(x)
        return self._fits(targets, self.weights, variance=True)[VARIANCE, group]

    def reweighted(self, weights: Array) -> "LoessSmoother":
        """Give an equally flexible smoother for other weights."""
        other = copy.copy(self)
        other.weights = weights
        if not np.array_equal(weights, self.weights):
            vars(other).pop("_at_rows", None)
        return other

    @cached_property
    def _at_rows(self) -> Array:
        fits = self._fits(self.x, self.weights, variance=True)
        return self.weights * fits[:, self.points.group]

    @property
    def leverage(self) -> Array:
        return self._at_rows[OWN]

    @property
    def noise_df(self) -> float:
        """The trace of 2S - S'S: how much of pure noise's RSS the fit absorbs."""
        return float(2 * self.df - self._at_rows[VARIANCE].sum())

    def noise(self, y: Array, fitted: Array) -> tuple[float, float]:
        used = self.weights > 0
        if len(self.robustness) > 1:
            # As R does, smooth pseudo-values in which outliers are pulled in, so that
            # they widen the band no more than they move the curve.
            ratio = _against_median(np.sqrt(self.weights) * (y - fitted), used)
            slope = np.mean((np.sqrt(self.robustness) * (1 - 5 * ratio**2))[used])
            y = fitted + self.robustness * (y - fitted) / slope
            fitted = self._curve(y, self.x, self.weights)[self.points.group]
        return self.weights @ (y - fitted) ** 2, np.count_nonzero(used) - self.noise_df

    def _targets(self, x: Array) -> tuple[Array, Array]:
        points, distinct = _pool_rows(x)
        return distinct / self.scale, points.group

    def _curve(self, y: Array, targets: Array, weights: Array) -> Array:
        mean = weights @ y / weights.sum()  # set aside, to keep digits
        return mean + self._fits(targets, weights, weights * (y - mean))[FIT]

    def _fits(
        self, targets: Array, weights: Array, wy: Any = None, variance: bool = False
    ) -> Array:
        """Do the local regression at each of the sorted targets."""
        weights = self.points.sums(weights)
        wy = weights if wy is None else self.points.sums(wy)
        result = np.full((3, len(targets)), np.nan)
        if targets.shape[1] == 1 and len(self.x) > WIDE:
            x, at = self.x[:, 0], targets[:, 0]
            radius = self._radius(at)
            for block in _wide_blocks(x, at, radius):
                runs = running_sums(
                    x, weights, wy, at[block], radius[block], self.degree, variance
                )
                result[:, block] = np.hstack([sums.solve() for sums in runs])
        rest = np.flatnonzero(np.isnan(result[FIT]))
        for chunk, *window in self._windows(targets[rest], weights, wy):
            sums = direct_sums(self.degree, variance, *window)
            result[:, rest[chunk]] = sums.solve()
        return result

    def _radius(self, targets: Array) -> Array:
        """Give the distance from each target to the furthest of its neighbours."""
        rows, q = np.repeat(self.x[:, 0], self.counts), self.neighbours
        # A window slides right for as long as that brings in a nearer row.
        start = np.searchsorted(rows[:-q] + rows[q:], 2 * targets)
        furthest = np.maximum(targets - rows[start], rows[start + q - 1] - targets)
        return furthest * np.sqrt(max(self.span, 1))

    def _windows(self, targets: Array, weights: Array, wy: Array) -> Iterator[Any]:
        """Lay out the windows of a few targets at a time, so memory stays small."""
        if not len(targets):
            return
        start, width = np.zeros(len(targets), dtype=int), len(self.x)
        if targets.shape[1] == 1:
            radius = self._radius(targets[:, 0])
        if targets.shape[1] == 1 and width > WIDE:  # then leave out the far points
            low, high = np.searchsorted(
                self.x[:, 0], targets.T + np.array([-radius, radius])
            )
            width = min(width, (high - low).max() + 2)
            start = np.clip(low - 1, 0, len(self.x) - width)
        table = np.array([*self.x.T, weights, wy])
        step = max(1, 16_000 // width)
        for first in range(0, len(targets), step):
            chunk = slice(first, first + step)
            window = table[:, None]
            if width < len(self.x):
                window = table.take(start[chunk, None] + np.arange(width), axis=1)
            offsets = window[:-2] - targets[chunk].T[..., None]
            distance = np.sqrt(np.einsum("ktp,ktp->tp", offsets, offsets))
            if targets.shape[1] == 1:
                reach = radius[chunk]
            else:
                q, each_row = self.neighbours - 1, distance.repeat(self.counts, axis=1)
                reach = np.partition(each_row, q)[:, q] * np.sqrt(max(self.span, 1))
            # If even the nearest rows lie on the edge, let them in.
            nearest = distance.min(axis=1, where=window[-2] > 0, initial=np.inf)
            reach = np.where(reach > nearest * 1.00001, reach, nearest * 1.001 + 1e-150)
            ratio = np.minimum(distance / reach[:, None], 1)
            yield chunk, offsets, ratio, window[-2], window[-1]


def _pool_rows(x: Array) -> tuple[Pool, Array]:
    """Pool a matrix of one or two predictors, and give its distinct rows."""
    points = pool(x[:, 0] if x.shape[1] == 1 else x)
    return points, points.x.reshape(len(points.x), -1)


def _wide_blocks(x: Array, targets: Array, radius: Array) -> Iterator[slice]:
    """Group the targets that have wide windows, each group within half a radius."""
    sizes = np.searchsorted(x, targets + radius) - np.searchsorted(x, targets - radius)
    wide = np.flatnonzero(sizes > WIDE)
    position = 0
    while position < len(wide):
        first = wide[position]
        stop = np.searchsorted(targets, targets[first] + radius[first] / 2, "right")
        yield slice(first, stop)
        position = int(np.searchsorted(wide, stop))


def _spread(x: Array) -> Array:
    """Give each predictor's 10% trimmed standard deviation, R's unit of distance."""
    trim = int(np.ceil(len(x) / 10)) if len(x) > 3 else 0
    x = np.sort(x, axis=0)
    if (x[0] == x[-1]).any():
        raise ValueError("A predictor of the surface is constant; leave it out.")
    middle = x[trim : len(x) - trim]
    return np.where(middle[0] < middle[-1], middle.std(axis=0), x.std(axis=0))


def _against_median(residuals: Array, used: Array) -> Array:
    """Give each residual's size as a share of six times the median size."""
    size = np.abs(residuals)
    ordered = np.sort(size[used])
    median = (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2
    # If most rows fit exactly, the median is rounding error and the rest are outliers.
    return size / max(6 * median, 1e-7 * ordered.sum() / len(ordered), 1e-150)


def bisquare(residuals: Array, used: Array) -> Array:
    """Weigh each row down to nothing as its residual nears six times the median."""
    ratio = _against_median(residuals, used)
    weight = np.where(ratio <= 0.001, 1, (1 - ratio**2) ** 2)
    # Never quite zero, so that a window that holds only outliers still has a fit.
    return np.where(ratio > 0.999, 1e-20, weight)


def loess(
    x: Any,
    y: Any,
    span: float = 0.75,
    degree: int = 2,
    iterations: int = 0,
    weights: Any = None,
) -> Curve:
    r"""Fit a local regression, exactly.

    The fit at :math:`x_0` is :math:`p(x_0)`, for the polynomial p that minimises

    .. math:: \sum_i w_i \left(1 - |(x_i - x_0) / h|^3\right)_+^3 (y_i - p(x_i))^2,

    where h is the distance to the furthest of the nearest ``span * n`` rows. This
    is R's ``loess`` with ``surface="direct"``. With ``degree=1, iterations=3`` it
    is lowess. See chapter 8.

    Parameters
    ----------
    x : array-like
        One predictor, or two columns. Two are each divided by their 10% trimmed
        standard deviation before distances are taken, and cost time in proportion
        to the distinct rows times the targets.
    y : array-like
        The response.
    span : float
        The share of the rows in each window. Above 1, every row is used and h grows
        by ``sqrt(span)``.
    degree : {0, 1, 2}
        The degree of p. It drops where a window has too few distinct x.
    iterations : int
        How many times to refit with bisquare weights that discount outliers. R's
        ``family="symmetric"`` is 3. Leverages and df are those of the first fit.
    weights : array-like, optional
        The weight of each row. Windows count rows, not weight; a row of weight zero
        is not counted.

    Returns
    -------
    Curve

    Examples
    --------
    >>> x = np.arange(10)
    >>> loess(x, x**2).predict([2.5]).round(6)
    array([6.25])
    """
    iterations = as_count(iterations, "iterations", 0)
    data = read_scatter(x, y, weights, most=2)
    smoother = LoessSmoother(data.x, data.weights, span, degree)
    for _ in range(iterations):
        residuals = data.y - smoother.smooth(data.y)
        smoother.robustness = bisquare(residuals, data.weights > 0)
    return Curve(smoother, data)
