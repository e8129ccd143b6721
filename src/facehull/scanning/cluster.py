"""Spreading work over a Dask cluster that the user names."""

import ipaddress
import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType
from typing import Any, TypeVar
from urllib.parse import urlsplit

from facehull.errors import FacehullError, UsageError, cause_of
from facehull.extras import require

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_TIMEOUT = 5
WORKER_TIMEOUT = 60
_TASKS_A_THREAD = 3


def cluster_map(work: Callable[[Item], Result], items: Iterable[Item], address: str) -> Iterator[Result]:
    """`ordered_map` on a cluster. Dask runs a lost worker's tasks again elsewhere."""
    check_address(address)
    distributed = require("distributed", "scale")
    logging.getLogger("distributed").setLevel(logging.ERROR)
    if address.startswith("tls://"):
        _check_certificates(distributed)
    try:
        client = distributed.Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False, direct_to_workers=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise UsageError(
            f"cannot reach the Dask scheduler at {address} ({cause_of(error)}); check it, and any TLS settings"
        ) from error
    pending: deque[Any] = deque()
    with client:
        threads = _usable_threads(client, address)
        for item in items:
            pending.append(client.submit(work, item, pure=False))
            if len(pending) > _TASKS_A_THREAD * threads:
                yield _result(client, pending.popleft(), address)
        while pending:
            yield _result(client, pending.popleft(), address)


def check_address(address: str) -> None:
    """Faces cross a network only encrypted."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        well_formed = parts.scheme in ("tcp", "tls") and parts.port and parts.hostname and "@" not in parts.netloc
    except ValueError:
        well_formed = False
    if not well_formed:
        raise UsageError(f"a scheduler address looks like tls://host:8786 or tcp://127.0.0.1:8786, not {address!r}")
    if parts.scheme != "tls" and not _is_loopback(parts.hostname or ""):
        raise UsageError(f"{address} is not on this machine, so it must use TLS (tls://host:port); see docs/scale.md")


def _check_certificates(distributed: ModuleType) -> None:
    remedy = "set DASK_DISTRIBUTED__COMM__TLS__CA_FILE, __CLIENT__CERT and __CLIENT__KEY as in docs/scale.md"
    try:
        context = distributed.Security().get_connection_args("client")["ssl_context"]
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read the TLS certificate or key ({cause_of(error)}); {remedy}") from error
    if context is None:
        raise UsageError(f"TLS needs a certificate; {remedy}")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _usable_threads(client: Any, address: str) -> int:
    try:
        client.wait_for_workers(1, timeout=WORKER_TIMEOUT)
    except TimeoutError as error:
        raise UsageError(
            f"the Dask scheduler at {address} has no workers; start some with `dask worker {address}`"
        ) from error
    threads = client.nthreads()
    for worker in threads:  # A scheduler on loopback may still have workers elsewhere.
        check_address(worker)
    return max(sum(threads.values()), 1)


def _result(client: Any, future: Any, address: str) -> Any:
    try:
        while True:
            try:
                return future.result(timeout=WORKER_TIMEOUT)
            except TimeoutError:
                _usable_threads(client, address)
    except FacehullError:
        raise
    except Exception as error:  # Anything can go wrong on another machine, such as facehull not being installed there.
        raise UsageError(f"the cluster at {address} failed: {cause_of(error)}; see its workers' logs") from error
