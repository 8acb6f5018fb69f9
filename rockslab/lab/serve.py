"""Runs the HTTP service on its own, for curl, wrk or a sweep with `Service(url=...)`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rockslab.common import settings
from rockslab.common.errors import SpecError
from rockslab.describe.dataset import Dataset
from rockslab.describe.engines import Engine
from rockslab.describe.service import Service
from rockslab.lab.progress import Progress
from rockslab.measure.datasets import DatasetCache
from rockslab.measure.engines import engine_config
from rockslab.measure.lock import machine_lock
from rockslab.measure.request import service_request
from rockslab.measure.runner import failure, start_runner
from rockslab.measure.scratch import work_folder


@dataclass(frozen=True)
class Running:
    url: str
    pid: int


@contextmanager
def serve(
    engine: Engine, dataset: Dataset, service: Service | None = None, port: int = 0
) -> Iterator[Running]:
    """Serve a fresh copy of the dataset on loopback, until the block ends. Nothing is kept."""
    if type(port) is not int or not 0 <= port < 2**16:
        raise SpecError(f"port={port!r}: expected 1 to 65535, or 0 for a free one.")
    cache = DatasetCache(settings.scratch_folder())
    with work_folder(cache.scratch) as work:
        with machine_lock(Progress("serve").wait):
            cache.build(engine, dataset)
            cache.clone(engine, dataset, work / "db")
        how = service_request(service or Service(), dataset) | {"port": port}
        request = {"task": "serve", **engine_config(engine, work / "db"), "service": how}
        with start_runner() as runner:
            assert runner.stdin is not None
            assert runner.stdout is not None
            assert runner.stderr is not None
            try:
                runner.stdin.write(json.dumps(request).encode())
                runner.stdin.close()
                output = runner.stdout.read()  # the runner closes it once it listens
                serving = [line for line in output.splitlines() if b'"type":"serving"' in line]
                if not serving:
                    raise failure(runner.wait(), output, runner.stderr.read())
                port = json.loads(serving[0])["port"]
                yield Running(f"http://127.0.0.1:{port}", runner.pid)
            finally:
                runner.kill()
