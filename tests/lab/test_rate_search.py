import pytest
from helpers import SMALL

import rockslab as rl


@pytest.mark.parametrize("connections", [None, 1], ids=["in process", "over HTTP"])
def test_its_answer_parts_the_rates_that_held_from_those_that_failed(connections, capsys):
    # One pause leaves a backlog, which takes longer to clear the higher the rate is.
    engine = rl.Null(delay_s=0.001, pause_s=0.1)
    workload = rl.Workload(g=rl.Get(connections=connections), seconds=0.6, warmup=0)

    def search():
        return rl.highest_rate(
            engine, SMALL, workload, limit_s=0.02, percentile=50, steps=3, repeats=1
        )

    found = search()
    assert found.rate < found.capacity.value <= 1000
    table = found.frame()
    assert list(table["holds"]) == [rate <= found.rate for rate in table["rate_per_s"]]
    assert (table.query("holds")["p50_ns"] <= 20e6).all()
    assert "p50 stays within 20 ms up to" in repr(found)

    capsys.readouterr()
    assert search().rate == found.rate
    assert capsys.readouterr().err.count("0 trials measured") == 4

    ax = rl.plot.load_curve(found)
    assert list(ax.lines[0].get_ydata()) == list(table["p50_ns"])


def test_a_limit_below_the_service_time_holds_at_no_rate():
    workload = rl.Workload(g=rl.Get(), seconds=0.2, warmup=0)
    found = rl.highest_rate(
        rl.Null(delay_s=0.001), SMALL, workload, limit_s=5e-4, percentile=50, steps=2, repeats=1
    )
    assert found.rate is None
    assert "at no rate tried" in repr(found)


def test_a_rare_operation_in_a_mix_is_not_passed_over():
    mix = rl.Mix(common=rl.Get(weight=10**6), rare=rl.Put())
    with pytest.raises(rl.SpecError, match="too few operations"):
        rl.highest_rate(rl.Null(), SMALL, rl.Workload(g=mix, seconds=0.05), limit_s=1, repeats=1)


def test_too_few_samples_for_the_percentile_is_an_error():
    workload = rl.Workload(g=rl.Get(), seconds=0.05)
    with pytest.raises(rl.SpecError, match="too few operations to give p99"):
        rl.highest_rate(rl.Null(delay_s=0.001), SMALL, workload, limit_s=1, repeats=1)
