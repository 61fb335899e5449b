import numpy as np
import pytest

from studio.runtime.pace import Pace


def turns(cost, seconds):
    """When news is shown, if there is some each millisecond and showing it costs `cost` seconds."""
    now, shown = 0.0, []
    pace = Pace(lambda: now, lambda: cost * len(shown))
    while (now := now + 0.001) < seconds:
        if pace.take_turn():
            shown.append(now)
    return np.array(shown)


@pytest.mark.parametrize(("cost", "wait"), [(0.002, 0.02), (0.03, 0.3), (0.2, 0.5)])
def test_a_long_job_is_shown_as_often_as_is_cheap_and_never_stands_still(cost, wait):
    assert np.diff(turns(cost, 10))[-5:] == pytest.approx(wait, abs=0.002)


def test_a_short_job_is_seen_to_move_whatever_it_costs():
    assert np.diff(turns(0.2, 0.5)).max() < 0.101
