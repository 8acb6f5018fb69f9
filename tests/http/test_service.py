"""The service, as any HTTP client sees it."""

import http.client
import random
import re
import shutil
import socket
import subprocess
from urllib.parse import quote, urlsplit

import psutil
import pytest
from helpers import BIN

import rockslab as rl

DATASET = rl.Dataset(keys=100, key_prefix="key", key_size=6, value_size=11)


@pytest.fixture(
    scope="module",
    params=[(rl.RocksDB(), "point"), (rl.RocksDB(), "seek"), (rl.Badger(), "seek")],
    ids=repr,
)
def service(request):
    engine, lookup = request.param
    with rl.serve(engine, DATASET, rl.Service(threads=2, lookup=lookup)) as running:
        yield running


def connect(service):
    return http.client.HTTPConnection(urlsplit(service.url).netloc, timeout=30)


def ask(connection, method, target, body=None):
    connection.request(method, target, body)
    response = connection.getresponse()
    return response.status, response.read()


def raw(service, content):
    with socket.create_connection(("127.0.0.1", urlsplit(service.url).port), timeout=30) as link:
        link.sendall(content)
        link.shutdown(socket.SHUT_WR)
        return b"".join(iter(lambda: link.recv(65536), b""))


def test_it_behaves_like_a_dictionary_on_one_connection(service):
    draw, model, connection = random.Random(1), {}, connect(service)
    keys = [b"a", b"a\0", b"a b&c=d", b"%", "é".encode(), *(draw.randbytes(4) for _ in range(5))]
    for _ in range(400):
        key, method = draw.choice(keys), draw.choice(["GET", "GET", "PUT", "DELETE"])
        target = f"/v0/entity?id={quote(key, safe='')}"
        if method == "PUT":
            model[key] = draw.randbytes(draw.choice([0, 5, 70_000]))
            assert ask(connection, method, target, model[key]) == (201, b"")
        elif method == "DELETE":
            model.pop(key, None)
            assert ask(connection, method, target) == (202, b"")
        else:
            expected = (200, model[key]) if key in model else (404, b"")
            assert ask(connection, method, target) == expected


@pytest.mark.parametrize(
    ("method", "target", "status"),
    [
        ("GET", "/v0/status", 200),
        ("GET", "/v0/entity?x=1&id=key042", 200),
        ("GET", "/v0/entity?id=key04", 404),
        ("GET", "/v0/entity?id=", 400),
        ("PUT", "/v0/entity", 400),
        ("GET", "/v0/entity?id=%4", 400),
        ("GET", "/v0/entity?id=%zz", 400),
        ("GET", "/elsewhere?id=key042", 400),
        ("POST", "/v0/entity?id=key042", 405),
    ],
)
def test_statuses(service, method, target, status):
    assert ask(connect(service), method, target)[0] == status


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (b"nonsense\r\n\r\n", 400),
        (random.Random(2).randbytes(3000), 400),
        (b"PUT /v0/entity?id=x HTTP/1.1\r\nContent-Length: -1\r\n\r\n", 400),
        (b"PUT /v0/entity?id=x HTTP/1.1\r\nContent-Length: 9\r\n\r\ncut", 400),
        (b"GET /v0/entity?id=" + b"x" * 100_000 + b" HTTP/1.1\r\n\r\n", 431),
        (
            b"PUT /v0/entity?id=x HTTP/1.1\r\nContent-Length: 3000000\r\n\r\n" + bytes(3_000_000),
            413,
        ),
    ],
    ids=["words", "bytes", "negative length", "short body", "long header", "large body"],
)
def test_a_bad_request_gets_a_4xx_and_the_service_goes_on(service, content, status):
    assert raw(service, content).startswith(b"HTTP/1.1 %d " % status)
    assert ask(connect(service), "GET", "/v0/entity?id=x")[0] == 404


def test_it_listens_on_loopback_only_and_ends_with_its_block(scratch):
    with rl.serve(rl.Null(), DATASET) as running:
        (listener,) = psutil.Process(running.pid).net_connections()
        assert listener.laddr.ip == "127.0.0.1"
        with (
            pytest.raises(rl.TrialError, match="cannot listen on port"),
            rl.serve(rl.Null(), DATASET, port=listener.laddr.port),
        ):
            pass
    assert not psutil.pid_exists(running.pid)
    assert not list(scratch.glob("work/*"))


def test_a_key_that_the_engine_refuses_does_not_stop_it():
    with rl.serve(rl.Badger(), DATASET) as running:
        connection = connect(running)
        status, body = ask(connection, "PUT", "/v0/entity?id=!badger!x", b"v")
        assert (status, b"reserved" in body) == (500, True)
        assert ask(connection, "GET", "/v0/entity?id=key001")[0] == 200


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_stock_curl_works(service):
    curl = ["curl", "--silent", "--fail", "--noproxy", "*", f"{service.url}/v0/entity?id=curl"]
    subprocess.run([*curl, "-X", "PUT", "-H", "Expect: 100-continue", "-d", "hello"], check=True)
    assert subprocess.check_output(curl) == b"hello"


def test_stock_wrk_works(service):
    command = [BIN / "wrk", "-t2", "-c8", "-d1s", f"{service.url}/v0/entity?id=key001"]
    output = subprocess.check_output(command, text=True)
    assert int(re.search(r"(\d+) requests in", output)[1]) > 0
    assert "Non-2xx" not in output
    assert "Socket errors" not in output
