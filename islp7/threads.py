"""How large fits use the processor: in runs of rows, on two threads of our own."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  # loads SciPy's BLAS, so that it is found
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

PIECE = 1_000  # every run of rows but the last is a whole number of these
WORTHWHILE = 50_000  # rows; below this, starting threads costs more than it saves


@cache
def blas_libraries() -> list[Any]:
    """Find the BLAS libraries that NumPy and SciPy have loaded."""
    return ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS to one thread for a while.

    Our matrices are too thin to gain from more. And NumPy and SciPy each have their
    own threads, which spin while they wait, and so slow a fit two or three times.
    """
    counts = [(library, library.get_num_threads()) for library in blas_libraries()]
    for library, _ in counts:
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, count in counts:
            library.set_num_threads(count)


def row_chunks(rows: int, columns: int) -> list[slice]:
    """Split the rows into runs that fit in the processor's cache."""
    size = max(250_000 // max(columns, 1), 4 * columns)
    size = max(size // PIECE, 1) * PIECE
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]


def map_jobs(
    job: Callable[[Any], Result], items: Sequence[Any], rows: int
) -> list[Result]:
    """Do the job for each item. More threads would each need their own memory."""
    if rows < WORTHWHILE or len(items) < 2:
        return [job(item) for item in items]
    # Take items from the two halves in turn. Neighbouring runs of rows share pages of
    # memory, and the threads would wait on each other to first touch them.
    order = sorted(range(len(items)), key=lambda k: k % (len(items) // 2 + 1))
    with ThreadPoolExecutor(2) as threads:
        # If the user interrupts, `map` drops the jobs that have not begun.
        results = threads.map(job, [items[k] for k in order])
        done = dict(zip(order, results, strict=True))
    return [done[k] for k in range(len(items))]
