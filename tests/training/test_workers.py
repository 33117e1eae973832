import os
import shlex
import subprocess
import sys
from contextlib import ExitStack

import pytest
import torch
from pyspark import SparkConf, cloudpickle
from support import processes

from egolake.core.errors import EgolakeError
from egolake.training.cluster import check_settings, run_distributed

ADDRESSES = {"node0": "192.0.2.1", "node1": "192.0.2.2"}
WORKER = """
import pathlib, sys, time, torch
from egolake.training.cluster import process_group

def all_gather(text):
    if text:
        pathlib.Path("draft").write_text(text)
        pathlib.Path("draft").rename("first")
    while not pathlib.Path("first").exists():
        time.sleep(0.05)
    return [pathlib.Path("first").read_text(), ""]

rank = int(sys.argv[1])
with process_group(rank, ["node0", "node1"], all_gather):
    torch.distributed.all_reduce(total := torch.tensor(rank + 1))
print(int(total))
"""


@pytest.fixture
def machines():
    """Two network namespaces that are joined to each other, and to nothing else."""
    names = [f"egolake-{os.getpid()}-{host}" for host in ADDRESSES]

    def ip(arguments):
        subprocess.run(["ip", *arguments.split()], check=True, capture_output=True)

    with ExitStack() as made:
        try:
            for name in names:
                ip(f"netns add {name}")
                made.callback(ip, f"netns delete {name}")
        except (FileNotFoundError, subprocess.CalledProcessError):
            pytest.skip("network namespaces need iproute2 and root")
        ip(f"link add eth0 netns {names[0]} type veth peer eth0 netns {names[1]}")
        for name, address in zip(names, ADDRESSES.values(), strict=True):
            for command in (
                f"addr add {address}/24 dev eth0",
                "link set eth0 up",
                "link set lo up",
            ):
                ip(f"-n {name} {command}")
        yield names


def test_workers_on_two_machines_join_though_each_own_name_is_loopback(machines, tmp_path):
    with ExitStack() as running:
        workers = []
        for rank, host in enumerate(ADDRESSES):
            as_on_debian = ADDRESSES | {host: "127.0.1.1"}
            (tmp_path / host).write_text("".join(f"{a} {n}\n" for n, a in as_on_debian.items()))
            python = shlex.join([sys.executable, "-c", WORKER, str(rank)])
            script = f"hostname {host} && mount --bind {host} /etc/hosts && exec {python}"
            inside = ["ip", "netns", "exec", machines[rank], "unshare", "--uts", "--mount"]
            command = [*inside, "sh", "-c", script]
            workers.append(subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE))
            running.callback(processes.kill, workers[-1])
        for worker in workers:
            assert worker.communicate(timeout=120)[0].split()[-1:] == [b"3"]


def test_dynamic_allocation_on_a_cluster_is_named():
    conf = SparkConf(loadDefaults=False).set("spark.dynamicAllocation.enabled", "True")
    check_settings(conf.setMaster("local[2]"))
    with pytest.raises(EgolakeError, match=r"--conf spark\.dynamicAllocation\.enabled=false"):
        check_settings(conf.setMaster("yarn"))


@pytest.mark.spark
def test_local_workers_join_each_other_and_listen_on_loopback_alone(spark):
    if spark.sparkContext.defaultParallelism < 2:
        pytest.skip("two workers need two cores")

    def work(driver):
        ranks = torch.tensor(torch.distributed.get_rank() + 1)
        torch.distributed.all_reduce(ranks)
        addresses = processes.listening_addresses(driver)
        torch.distributed.barrier()
        return int(ranks), {address.is_loopback for address in addresses}

    # Executors cannot import the tests' helpers.
    cloudpickle.register_pickle_by_value(processes)
    assert run_distributed(2, work, os.getpid()) == (3, {True})
