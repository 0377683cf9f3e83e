"""The ``s`` term of a GAM: a smoothing spline, or one for each level of a factor."""

from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from ..bases.local import LocalRows
from ..bases.penalised import BENDS
from ..fitting.least_squares import FixedBlock, TunedBlock
from ..inputs import Array, as_real, require_distinct
from ..messages import require_room
from ..smoothers.banded import bands_of, in_full
from ..smoothers.equations import PooledEquations, SplineEquations
from ..smoothers.knots import Ruler
from ..smoothers.pooling import pool
from ..smoothers.tuning import equations_for_df, lambda_for_df
from .columns import Columns
from .evaluate import arguments, evaluate_numbers
from .parse import Expression
from .smooths import Penalised
from .terms import Factor, learn_coding

CURVE_KNOTS = (40, 100, 250, 600)  # at each of REML's sizes
FINE = 100  # with a fixed df and up to this many distinct x, knots are kept finely


class Piece:
    """One curve of an ``s`` term: a smoothing spline on some of the rows."""

    def __init__(self, x: Array, weights: Array, df: float | None, knots: int) -> None:
        points = pool(x)
        pooled = points.sums(weights)
        self.distinct, self.mean = int(np.count_nonzero(pooled)), x.mean()
        needed = 3 if df is None else max(3, int(np.ceil(df)) + 1)
        require_distinct(self.distinct, needed, "This smoothing spline")
        if df is None:
            # The df that REML chooses grows as about the fifth root of the rows.
            chosen = Ruler(points.x, pooled).about(max(knots, int(6 * len(x) ** 0.2)))
            equations = PooledEquations(chosen, points.x, pooled)
            self.points = points
        else:
            self.trace = df + 1
            equations, self.lam = equations_for_df(points.x, pooled, self.trace, FINE)
            self.stiff = equations.stiff
        require_room(1, equations.rows.width)  # before any square matrix is made
        self.gram, self.omega = in_full(equations.gram), in_full(equations.penalty)
        self.space, self.rows = equations.space, equations.rows.take(points.group)
        bends = np.eye(self.rows.width)[:, BENDS]
        self.transform = bends - equations.line.T @ equations.overlap
        if df is None:  # REML tries every lambda, which only a diagonal form survives
            rotation, self.diagonal = self.space.diagonalised(bends)
            self.transform = self.transform @ rotation

    def penalty_for(self, gram: Array) -> Array:
        """Give the penalty with which the curve on its own has its stated df."""
        if not np.array_equal(gram, self.gram) and 0 < self.lam < np.inf:
            equations = SplineEquations(self.space, bands_of(gram))
            guess = self.lam * equations.stiff / self.stiff
            self.lam = lambda_for_df(equations, self.trace, guess)
            self.gram, self.stiff = gram, equations.stiff
        return min(self.lam, 1e10 * self.stiff) * self.omega


def _side_by_side(matrices: list[Array]) -> Array:
    return matrices[0] if len(matrices) == 1 else block_diag(*matrices)


def _penalty_for(pieces: list[Piece], gram: Array) -> Array:
    ends = pairwise(accumulate((piece.rows.width for piece in pieces), initial=0))
    pairs = zip(pieces, ends, strict=True)
    return _side_by_side([piece.penalty_for(gram[a:b, a:b]) for piece, (a, b) in pairs])


class Spline(Penalised):
    """``s(x, df=None, by=None)``: a smoothing spline, or one for each level."""

    def __init__(
        self, call: Expression, data: Columns, weights: Array, size: int
    ) -> None:
        super().__init__(call)
        options = arguments(call, self.usage)
        self.x, df = options["x"], options.get("df")
        by = learn_coding(options["by"], data) if "by" in options else None
        if by is not None and not isinstance(by, Factor):
            raise ValueError(f"'by' must be a factor; write C({by.expression.label}).")
        self.by: Factor | None = by
        df = None if df is None else as_real(df, "df", least=1)
        x, self.groups = evaluate_numbers(self.x, data), self._groups(data)
        tags = [f"{level}, " for level in self.by.levels] if self.by else [""]
        self.pieces = []
        for tag, rows in zip(tags, self.groups, strict=True):
            try:
                self.pieces.append(Piece(x[rows], weights[rows], df, CURVE_KNOTS[size]))
            except ValueError as error:
                raise ValueError(f"level {tag}{error}" if tag else error) from None
            require_room(1, sum(piece.rows.width for piece in self.pieces))
        self.names = [f"{self.label}[{tag}linear]" for tag in tags]
        self.fixed_df = None if df is None else (df - 1) * len(self.pieces)
        rows = self._stack([piece.rows for piece in self.pieces], self.groups)
        transform = _side_by_side([piece.transform for piece in self.pieces])
        if df is None:
            diagonals = [piece.diagonal[None] for piece in self.pieces]
            self.block = TunedBlock(rows, transform, _side_by_side(diagonals))
        else:
            # A method of ours would make a cycle, and keep a large fit in memory.
            penalty_for = partial(_penalty_for, self.pieces)
            self.block = FixedBlock(rows, transform, penalty_for)
        self.block.last_gram = weights, _side_by_side([p.gram for p in self.pieces])

    @staticmethod
    def usage(x: Any, df: Any = None, by: Any = None) -> None:
        """The arguments that a formula may give."""

    def _groups(self, data: Columns) -> list[Any]:
        if self.by is None:
            return [slice(None)]
        codes = self.by.codes(data)
        return [np.flatnonzero(codes == k) for k in range(len(self.by.levels))]

    def _stack(self, matrices: list[LocalRows], groups: list[Any]) -> LocalRows:
        """Give each level's B-splines their own columns, in that level's rows."""
        if len(matrices) == 1:
            return matrices[0]
        count, width = sum(len(rows) for rows in groups), 0
        first, values = np.zeros(count, dtype=np.int32), np.zeros((count, 4))
        for matrix, rows in zip(matrices, groups, strict=True):
            first[rows], values[rows] = matrix.first + width, matrix.values
            width += matrix.width
        return LocalRows(first, np.arange(4), values, width)

    def columns(self, data: Columns) -> Array:
        x = evaluate_numbers(self.x, data)
        lines = np.zeros((len(self.pieces), len(x)))
        for line, piece, rows in zip(
            lines, self.pieces, self._groups(data), strict=True
        ):
            line[rows] = x[rows] - piece.mean
        return lines.T

    def rows(self, data: Columns) -> LocalRows:
        x, groups = evaluate_numbers(self.x, data), self._groups(data)
        pairs = zip(self.pieces, groups, strict=True)
        return self._stack([piece.space.rows(x[rows]) for piece, rows in pairs], groups)

    def too_coarse(self, df: Array, residuals: Array, weights: Array) -> bool:
        ends = np.cumsum([len(piece.diagonal) for piece in self.pieces])
        shares = [part.sum() for part in np.split(df, ends[:-1])]
        for piece, rows, share in zip(self.pieces, self.groups, shares, strict=True):
            knots = len(piece.space.knots)
            if knots < piece.distinct and (
                share > knots / 2
                or piece.points.neighbours_agree(residuals[rows], weights[rows]) > 4
            ):
                return True
        return False
