import math

import pytest

import rockslab as rl

SPEED_UP = rl.Claim(statement="", published=4, tolerance=0.25, no_effect=1)
SLOW_DOWN = rl.Claim(statement="", published=0.5, tolerance=0.1, no_effect=1)
MOST = rl.Claim(statement="", published=0.5, accept=[0.5, 1])


@pytest.mark.parametrize(
    ("claim", "low", "high", "verdict"),
    [
        (SPEED_UP, 3.3, 4.9, "reproduced"),
        (SPEED_UP, 3.0, 4.5, "same direction"),
        (SPEED_UP, 1.1, 1.3, "same direction"),
        (SPEED_UP, 9, 12, "same direction"),
        (SPEED_UP, 0.9, 1.1, "contradicted"),
        (SPEED_UP, 0.2, 0.5, "contradicted"),
        (SPEED_UP, 0.9, 2.8, "inconclusive"),
        (SPEED_UP, 0.5, 6, "inconclusive"),
        (SPEED_UP, math.nan, math.nan, "inconclusive"),
        (SLOW_DOWN, 0.48, 0.52, "reproduced"),
        (SLOW_DOWN, 0.7, 0.9, "same direction"),
        (SLOW_DOWN, 1.2, 1.5, "contradicted"),
        (SLOW_DOWN, 0.6, 1.1, "inconclusive"),
        (MOST, 0.6, 0.9, "reproduced"),
        (MOST, 0.4, 0.6, "inconclusive"),
        (MOST, 0, 0, "contradicted"),
    ],
)
def test_the_interval_decides(claim, low, high, verdict):
    assert claim.verdict(low, high) == verdict


def test_a_claim_that_could_not_fail_or_hold_is_refused():
    with pytest.raises(rl.SpecError, match="no effect at all would count"):
        rl.Claim(statement="", published=1.1, no_effect=1)
    with pytest.raises(rl.SpecError, match="give accept="):
        rl.Claim(statement="", published=0)
