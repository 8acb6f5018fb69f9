import http.server
import os
import signal
import threading
import time
from contextlib import contextmanager

import psutil
import pytest
from helpers import SMALL, once, value, wait_for

import rockslab as rl


def test_over_http_the_same_writes_leave_the_same_contents():
    dataset = SMALL.replace(key_format="binary", value_size="100KiB", keys=200, shape="empty")
    puts = rl.Put(keys=rl.Unique(), count=200)
    direct, served = (
        once(rl.RocksDB(), dataset, g=group, digest=True)[0].summary["census"]
        for group in (puts, puts.replace(threads=3, connections=7))
    )
    assert served == direct
    assert direct["keys"] == 200


@pytest.mark.parametrize("engine", [rl.RocksDB(), rl.Badger()], ids=repr)
@pytest.mark.parametrize("lookup", ["point", "seek"])
def test_gets_are_counted_and_verified(engine, lookup):
    deleted = rl.Delete(keys=rl.Sequential(), count=1000, connections=2)
    gets = rl.Get(keys=rl.Sequential(), count=4000, threads=2, connections=4)
    runs = once(engine, before=deleted, g=gets, service=rl.Service(lookup=lookup))
    assert [value(runs, name) for name in ("hits", "misses", "errors")] == [3000, 1000, 0]
    assert value(runs, "verified") > 0


@contextmanager
def during_the_trial(service, action):
    """Acts on the service's process shortly after a trial has connected to it."""

    def act():
        wait_for(lambda: len(psutil.Process(service.pid).net_connections()) > 1)
        time.sleep(0.3)
        action()

    thread = threading.Thread(target=act)
    thread.start()
    yield
    thread.join()


def stop_for(service, seconds):
    os.kill(service.pid, signal.SIGSTOP)
    time.sleep(seconds)
    os.kill(service.pid, signal.SIGCONT)


def test_a_stopped_service_shows_in_the_tail_as_theory_predicts():
    with (
        rl.serve(rl.Null(), SMALL) as service,
        during_the_trial(service, lambda: stop_for(service, 0.5)),
    ):
        clients = rl.Get(rate=2000, threads=2, connections=8)
        runs = once(rl.Null(), g=clients, service=rl.Service(url=service.url), seconds=2, warmup=0)
    service_time, response = runs.histogram("service"), runs.histogram("response")
    stop_ms = service_time.max_ns / 1e6
    assert stop_ms > 495
    assert service_time.count_above(400e6) == 8  # one request on each connection

    # Two requests fall due each millisecond, so 2 (stop - n) of them wait over n ms. Working off
    # the backlog adds a few.
    for waited_ms in (100, 250, 400):
        expected = 2 * (stop_ms - waited_ms)
        assert expected - 8 <= response.count_above(waited_ms * 1e6) <= expected * 1.25
    assert response.percentile(99) == pytest.approx((stop_ms - 20) * 1e6, rel=0.05)
    assert value(runs, "errors") == 0


def test_requests_that_time_out_are_counted_and_the_trial_goes_on():
    with (
        rl.serve(rl.Null(), SMALL) as service,
        during_the_trial(service, lambda: stop_for(service, 0.5)),
    ):
        impatient = rl.Service(url=service.url, timeout=0.2)
        runs = once(rl.Null(), g=rl.Get(rate=100, connections=2, count=150), service=impatient)
    assert value(runs, "timeouts") == value(runs, "errors") >= 2
    assert value(runs, "operations") + value(runs, "errors") == 150
    assert "errors" in runs.checks().names


def test_a_service_that_dies_or_is_not_there_ends_the_trial_with_a_clear_error():
    with rl.serve(rl.Null(), SMALL) as service:
        workload = {
            "g": rl.Get(connections=2),
            "service": rl.Service(url=service.url),
            "seconds": 30,
        }
        with (
            during_the_trial(service, lambda: os.kill(service.pid, signal.SIGKILL)),
            pytest.raises(rl.TrialError, match=r"service has stopped in mid-trial.*127\.0\.0\.1"),
        ):
            once(rl.Null(), **workload)
    with pytest.raises(rl.TrialError, match=r"cannot connect to the service.*refused"):
        once(rl.Null(), **workload)


def test_it_drives_a_users_own_service_at_their_own_path():
    seen = []

    class Handler(http.server.BaseHTTPRequestHandler):
        """HTTP/1.0: no length, and a new connection for every request."""

        def do_GET(self):
            seen.append(self.path)
            self.send_response([200, 404, 503][len(seen) % 3])
            self.end_headers()
            self.wfile.write(b"body")

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            service = rl.Service(url=f"http://127.0.0.1:{server.server_port}/kv/{{key}}?raw=1")
            gets = rl.Get(keys=rl.Sequential(), connections=1, count=9)
            dataset = rl.Dataset(keys=9, key_prefix="a/", key_size=3)
            runs = once(rl.Null(), dataset, g=gets, service=service)
        finally:
            server.shutdown()
    assert seen == [f"/kv/a%2F{number}?raw=1" for number in range(9)]
    assert [value(runs, name) for name in ("hits", "misses", "errors")] == [3, 3, 3]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rl.Scan(connections=1), "only Get, Put and Delete"),
        (lambda: rl.Get(threads=4, connections=2), "at least as many connections"),
        (lambda: rl.Service(url="https://127.0.0.1"), "https is not supported"),
        (lambda: rl.Service(url="127.0.0.1:80"), "must start with http://"),
        (lambda: rl.Service(url="http://me:secret@127.0.0.1"), "stored with results"),
        (lambda: rl.Workload(g=rl.Get(), service=rl.Service(), seconds=1), "give one connections="),
    ],
)
def test_an_impossible_spec_is_refused(make, message):
    with pytest.raises(rl.SpecError, match=message):
        make()
