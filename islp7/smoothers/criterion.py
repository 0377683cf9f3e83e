"""Score a smoothing spline's lambdas, by GCV or by leaving one out."""

import numpy as np

from ..inputs import Array
from ..threads import row_chunks
from .banded import quadratic_forms
from .equations import Factored, PooledEquations
from .pooling import Pool


class Criterion:
    r"""The GCV or leave-one-out score of a centred response, on one set of knots.

    .. math::

        \text{GCV} = \frac{\sum w_i r_i^2}{(1 - \text{df} / n)^2}, \qquad
        \text{LOO} = \sum w_i \left(\frac{r_i}{1 - S_{ii}}\right)^2
    """

    def __init__(
        self,
        name: str,
        equations: PooledEquations,
        pool: Pool,
        y: Array,
        weights: Array,
    ) -> None:
        self.name, self.equations, self.pool = name, equations, pool
        self.y, self.weights, self.n = y, weights, np.count_nonzero(weights)
        self.total = weights @ y**2
        # With next to no residual df, one close pair of points would decide the score.
        self.most_df = 0.95 * self.n
        self.projected = equations.rows.run_sums(pool.sums(weights * y))

    def __call__(self, log_lams: Array) -> Array:
        """Give a row of scores and a row of df, working in batches of bounded size."""
        size = 1 + 20_000 // len(self.projected)
        if self.name == "loo":
            size = min(size, 1 + 4_000_000 // len(self.pool.x))
        table = np.empty((2, len(log_lams)))
        for k in range(0, len(log_lams), size):
            factored = Factored(self.equations, np.exp(log_lams[k : k + size]))
            df, is_gcv = factored.df, self.name == "gcv"
            score = self._gcv(factored, df) if is_gcv else self._loo(factored)
            # The floor makes exact fits tie, so that the smoothest of them wins.
            table[:, k : k + size] = np.maximum(score, 1e-12 * self.total + 1e-300), df
        return table

    def _gcv(self, factored: Factored, df: Array) -> Array:
        # Multiply the RSS out, so as not to visit the rows.
        c = factored.coefficients(self.projected)
        saved = 2 * c @ self.projected - quadratic_forms(self.equations.gram, c)
        return (self.total - saved) / np.maximum(1 - df / self.n, 1e-3) ** 2

    def _loo(self, factored: Factored) -> Array:
        fitted, own = self._fitted(factored), factored.variance(self.equations.rows)
        score = np.zeros(factored.count)
        for run in row_chunks(len(self.y), 4 * factored.count):
            group, weights = self.pool.group[run], self.weights[run]
            spare = np.maximum(1 - weights * own.take(group, axis=0).T, 1e-10)
            residuals = self.y[run] - fitted.take(group, axis=0).T
            score += (residuals / spare) ** 2 @ weights
        return score

    def _fitted(self, factored: Factored) -> Array:
        return self.equations.rows.matrix @ factored.coefficients(self.projected).T

    def misses_detail(self, log_lam: float) -> bool:
        """Tell whether neighbouring residuals are correlated, at this lambda."""
        fitted = self._fitted(Factored(self.equations, np.exp([log_lam])))[:, 0]
        residuals = self.y - fitted[self.pool.group]
        return self.pool.neighbours_agree(residuals, self.weights) > 2.5
