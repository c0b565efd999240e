import os

import pytest

from tensorflow.python.distribute.workers import cores


@pytest.mark.parametrize(
    ("places", "allowed", "expected"),
    [
        ([(7, 0), (7, 1)], {0, 1, 2}, [[], []]),
        ([(7, 0), (8, 0)], {0, 1}, [[], []]),
        ([(7, 1), (7, 1)], {0, 1}, [[], [0]]),
        ([(7, 0), (7, 0), (7, 0)], {0, 1}, [[], [1], []]),
        ([(7, 2), (8, 1), (7, 2), (7, 2), (7, 0)], {0, 1, 2, 3, 4}, [[], [], [1, 4], [3], []]),
    ],
)
def test_workers_on_one_core_share_out_the_free_ones(places, allowed, expected):
    assert [cores.refuges(places, rank, allowed) for rank in range(len(places))] == expected


def test_a_worker_that_moved_may_still_use_all_its_cores():
    allowed = os.sched_getaffinity(0)
    place = cores.current_place()
    assert place[1] in allowed
    cores.spread_out([place, place], 1)
    assert os.sched_getaffinity(0) == allowed
