"""The two uses that training makes of Spark."""

import logging
import os
import socket
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from pyspark import BarrierTaskContext
from pyspark.ml.torch import distributor
from torch import distributed

from egolake.core.errors import EgolakeError
from egolake.lake.spark import context, is_local, session

_NO_LOG_SERVER = SimpleNamespace(start=lambda **_: None, shutdown=lambda: None, port=-1)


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
    # TorchDistributor needs one, and a process's first session decides if Delta is loaded.
    session()
    tasks = distributor.TorchDistributor(workers, local_mode=False, use_gpu=False)
    tasks.logger.setLevel(logging.ERROR)
    # Its `run` starts a log server and torchrun, which both listen on every interface.
    with patch.object(distributor, "LogStreamingServer", lambda: _NO_LOG_SERVER):
        return tasks._run_distributed_training(_in_group, function, None, None, *arguments)


def _in_group(_parameters: Any, function: Callable, _torchrun: None, *arguments: Any) -> Any:
    """Joins the other tasks at the first's own address, which in local mode is loopback."""
    address, rank, size = (os.environ[name] for name in ("MASTER_ADDR", "RANK", "WORLD_SIZE"))
    if address in ("127.0.0.1", "localhost"):
        os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    listener = socket.create_server((address, 0)) if rank == "0" else None
    ports = BarrierTaskContext.get().allGather(str(listener.getsockname()[1]) if listener else "")
    store = distributed.TCPStore(
        address,
        int(ports[0]),
        int(size),
        is_master=bool(listener),
        master_listen_fd=listener.detach() if listener else None,
    )
    distributed.init_process_group("gloo", store=store, rank=int(rank), world_size=int(size))
    try:
        return function(*arguments)
    finally:
        distributed.destroy_process_group()
