"""The two uses that training makes of Spark."""

import os
import socket
from collections.abc import Callable, Sequence
from typing import Any

from pyspark import BarrierTaskContext
from torch import distributed

from egolake.core.errors import EgolakeError
from egolake.lake.spark import context, is_local

# The name under which Spark's own TorchDistributor takes the same consent.
IGNORE_SSL = "pytorch.spark.distributor.ignoreSsl"


def map_in_parallel(function: Callable, items: Sequence) -> list:
    return context().parallelize(items, len(items)).map(function).collect()


def run_distributed(workers: int, function: Callable, *arguments: Any) -> Any:
    """Runs the function in one barrier task for each worker, and returns the first's result."""
    spark = context()
    if is_local(spark.getConf()) and workers > spark.defaultParallelism:
        raise EgolakeError(
            f"{workers} workers must all run at once, and Spark has "
            f"{spark.defaultParallelism} cores here."
        )
    settings = {name: value.lower() for name, value in spark.getConf().getAll()}
    if settings.get("spark.ssl.enabled") == "true" and settings.get(IGNORE_SSL) != "true":
        raise EgolakeError(
            "This Spark encrypts its traffic, and torch's workers cannot; train with one worker, "
            f"or set {IGNORE_SSL}=true."
        )
    # TorchDistributor would start a log server and torchrun, which listen on every interface.
    tasks = spark.parallelize(range(workers), workers).barrier()
    return tasks.mapPartitions(lambda _: [_in_group(function, arguments)]).collect()[0]


def _in_group(function: Callable, arguments: tuple) -> Any:
    """Joins the other tasks at the first's own address, which in local mode is loopback."""
    task = BarrierTaskContext.get()
    rank, group = task.partitionId(), task.getTaskInfos()
    address = group[0].address.rpartition(":")[0]
    if address in ("127.0.0.1", "localhost"):
        os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    listener = socket.create_server((address, 0)) if rank == 0 else None
    ports = task.allGather(str(listener.getsockname()[1]) if listener else "")
    store = distributed.TCPStore(
        address,
        int(ports[0]),
        len(group),
        is_master=bool(listener),
        master_listen_fd=listener.detach() if listener else None,
    )
    distributed.init_process_group("gloo", store=store, rank=rank, world_size=len(group))
    try:
        result = function(*arguments)
        return result if rank == 0 else None
    finally:
        distributed.destroy_process_group()
