"""Data-parallel training: runs a function in Spark tasks that form one torch process group."""

import os
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from ipaddress import ip_address
from typing import Any

from pyspark import BarrierTaskContext, SparkConf
from torch import distributed

from egolake.core.errors import EgolakeError
from egolake.lake.spark import context, is_local

# Spark's own TorchDistributor asks for the same consent under this name.
IGNORE_SSL = "pytorch.spark.distributor.ignoreSsl"
DYNAMIC_ALLOCATION = "spark.dynamicAllocation.enabled"


def run_distributed(workers: int, function: Callable, *arguments: Any) -> Any:
    """Runs the function in one barrier task for each worker, and returns the first's result."""
    spark = context()
    if is_local(spark.getConf()) and workers > spark.defaultParallelism:
        raise EgolakeError(
            f"{workers} workers must all run at once, and Spark has "
            f"{spark.defaultParallelism} cores here."
        )
    check_settings(spark.getConf())
    # TorchDistributor would start a log server and torchrun, which listen on every interface.
    tasks = spark.parallelize(range(workers), workers).barrier()
    return tasks.mapPartitions(lambda _: [_run_task(function, arguments)]).collect()[0]


def check_settings(conf: SparkConf) -> None:
    enabled = {name for name, value in conf.getAll() if value.lower() == "true"}
    if "spark.ssl.enabled" in enabled and IGNORE_SSL not in enabled:
        raise EgolakeError(
            "This Spark encrypts its traffic, and torch's workers cannot; train with one worker, "
            f"or set {IGNORE_SSL}=true."
        )
    if DYNAMIC_ALLOCATION in enabled and not is_local(conf):
        raise EgolakeError(
            "The workers must all run at once, which Spark refuses under dynamic allocation; "
            f"submit with --conf {DYNAMIC_ALLOCATION}=false and a core for each worker."
        )


def _run_task(function: Callable, arguments: tuple) -> Any:
    task = BarrierTaskContext.get()
    hosts = [each.address.rpartition(":")[0].strip("[]") for each in task.getTaskInfos()]
    with process_group(task.partitionId(), hosts, task.allGather):
        result = function(*arguments)
    return result if task.partitionId() == 0 else None


@contextmanager
def process_group(
    rank: int, hosts: Sequence[str], all_gather: Callable[[str], Sequence[str]]
) -> Iterator[None]:
    """Joins torch's default process group. `hosts` has each worker's host, by rank."""
    family, address = _reachable_address([hosts[rank], *hosts])
    listener = socket.create_server((address, 0), family=family) if rank == 0 else None
    first = all_gather(f"{address} {listener.getsockname()[1]}" if listener else "")[0].split()
    store = distributed.TCPStore(
        first[0],
        int(first[1]),
        len(hosts),
        is_master=bool(listener),
        master_listen_fd=listener.detach() if listener else None,
    )
    backend = "gloo" if "GLOO_SOCKET_IFNAME" in os.environ else _gloo_at(address)
    distributed.init_process_group(backend, store=store, rank=rank, world_size=len(hosts))
    try:
        yield
    finally:
        distributed.destroy_process_group()


def _reachable_address(hosts: Sequence[str]) -> tuple[socket.AddressFamily, str]:
    """This machine's address on the route to these hosts. It is loopback only if all of theirs are.

    A machine's own name does not tell: on stock Debian it resolves to 127.0.1.1.
    """
    found = [socket.getaddrinfo(host, 1, type=socket.SOCK_DGRAM)[0] for host in hosts]
    family, *_, peer = min(found, key=lambda each: ip_address(each[-1][0]).is_loopback)
    with socket.socket(family, socket.SOCK_DGRAM) as probe:
        probe.connect(peer)  # This chooses a route and sends nothing.
        return family, probe.getsockname()[0]


def _gloo_at(address: str) -> str:
    """Registers a Gloo backend that listens at the address. Torch's listens at the host name's."""

    def create(store: Any, rank: int, size: int, timeout: timedelta) -> Any:
        gloo: Any = distributed.ProcessGroupGloo
        options = gloo._Options()
        options._devices, options._timeout = [gloo.create_device(hostname=address)], timeout
        return gloo(store, rank, size, options)

    distributed.Backend.register_backend("gloo_at_address", create, devices=["cpu"])
    return "gloo_at_address"
