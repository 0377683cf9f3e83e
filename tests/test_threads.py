"""Sharing jobs between two threads."""

import time

import pytest

from islp7.threads import WORTHWHILE, map_jobs


@pytest.mark.parametrize("count", range(8))
def test_results_come_in_the_order_of_the_items(count):
    assert map_jobs(str, range(count), WORTHWHILE) == [str(k) for k in range(count)]


def test_an_interrupt_drops_the_jobs_that_have_not_begun():
    begun = []

    def job(item):
        begun.append(item)
        if item == 0:
            raise KeyboardInterrupt
        time.sleep(0.05)

    with pytest.raises(KeyboardInterrupt):
        map_jobs(job, range(200), WORTHWHILE)
    assert len(begun) < 200
