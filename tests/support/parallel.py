"""Runs the whole suite on two pytest-xdist workers, of which only one uses Spark."""

import os

import pytest
from filelock import FileLock

WORKERS = 2


def pytest_xdist_auto_num_workers(config):
    """Tests that are named on the command line run in one process, unless -n says otherwise."""
    is_whole_suite = config.args_source != pytest.Config.ArgsSource.ARGS
    return WORKERS if is_whole_suite and (os.cpu_count() or 1) > 1 else 0


def pytest_xdist_setupnodes():
    # The workers inherit this. Thread pools that outnumber the cores spend their time waiting.
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """The Spark tests are one group, which starts first. Each file's other tests are another."""
    for item in items:
        if "spark" in item.fixturenames:
            item.add_marker(pytest.mark.spark)
    if hasattr(config, "workerinput"):
        for item in items:
            file = item.path.relative_to(config.rootpath).as_posix()
            group = "spark" if item.get_closest_marker("spark") else file
            item.add_marker(pytest.mark.xdist_group(group))
        items.sort(key=lambda item: not item.get_closest_marker("spark"))


def built_once(tmp_path_factory, name, build):
    """A folder for all the workers. The first to ask for it fills it with `build(folder)`."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with FileLock(f"{folder}.lock"):
        if not (done := folder.with_suffix(".done")).exists():
            folder.mkdir(exist_ok=True)
            build(folder)
            done.touch()
    return folder
