"""Spreads jobs over the machines of a Dask cluster. Dask is imported only when there is one."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from rockslab.common import settings
from rockslab.common.errors import ResourceError, TrialError
from rockslab.measure.machine import describe_machine

T = TypeVar("T")


def spread(
    scheduler: Any, jobs: Sequence[Callable[[], T]], tick: Callable[[bool], None]
) -> Iterator[T]:
    """Each job's result, once, as it comes. `scheduler` is an address or a client.

    A machine gets one job at a time, however many workers it has. If a worker is lost, Dask runs
    its job again from the start. `tick` is told whether there is any worker.
    """
    with _client(scheduler) as client, client.as_current():
        from distributed import KilledWorker, wait

        waiting, running = list(jobs), dict[str, Any]()
        try:
            while waiting or running:
                hosts = {w["host"] for w in client.scheduler_info(n_workers=-1)["workers"].values()}
                for host in sorted(hosts - running.keys())[: len(waiting)]:
                    place = {"workers": [host], "allow_other_workers": True}
                    running[host] = client.submit(waiting.pop(0), pure=False, **place)
                tick(bool(hosts))
                with suppress(TimeoutError):
                    if running:
                        wait(list(running.values()), timeout=1, return_when="FIRST_COMPLETED")
                    else:
                        client.wait_for_workers(1, timeout=1)
                for host in [host for host, future in running.items() if future.done()]:
                    yield running.pop(host).result()
        except KilledWorker:
            raise TrialError("Every worker that took this block has died.") from None
        finally:
            for future in running.values():
                future.cancel()


def measuring_machines(scheduler: Any, wait: Callable[[], None]) -> object:
    """What keeps results apart: this machine, or a cluster's kinds of machine once it has any."""
    if not scheduler:
        return describe_machine(settings.scratch_folder())
    with _client(scheduler) as client:
        while not (kinds := client.run(_kind_of_machine)):
            wait()
            time.sleep(1)
    return sorted(set(kinds.values()))


def _kind_of_machine() -> str:
    return str(describe_machine(settings.scratch_folder()) | {"id": None})


@contextmanager
def _client(scheduler: Any) -> Iterator[Any]:
    if not isinstance(scheduler, str):
        yield scheduler
        return
    try:
        from distributed import Client
    except ImportError:
        raise ResourceError("A cluster needs Dask: pip install distributed.") from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ResourceError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        yield client
