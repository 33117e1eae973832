"""Running a step's tasks on Spark, which starts only when there is something to do."""

import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from zipimport import zipimporter

from pyspark import SparkConf, TaskContext

from egolake.core.step import Step
from egolake.lake.spark import context, is_local
from egolake.nightly.running.executor import SparkTask, StepRun, TaskResult, run_task

# Enough Spark tasks to even out unequal units, few enough that launching them costs little.
SLICES_PER_CORE = 4
# A cluster may not have given the job its executors yet, so it is taken to be this large.
CLUSTER_CORES = 256


Engine = Callable[[StepRun, Sequence[SparkTask], Callable[[int], object]], list[TaskResult]]
"""Returns the tasks' results in order. It passes each newly finished number of photos to the
callback."""


def slices(step: Step, tasks: int, cores: int, on_cluster: bool) -> int:
    """How many Spark tasks share the work."""
    if step.photos_per_part:
        return tasks
    if on_cluster:
        return min(tasks, SLICES_PER_CORE * max(cores, CLUSTER_CORES))
    # An empty slice makes an idle core start its Python worker now, before extraction needs it.
    return max(min(tasks, SLICES_PER_CORE * cores), cores if step.reads_folder else 1)


def run_on_spark(
    job: StepRun, tasks: Sequence[SparkTask], advance: Callable[[int], object]
) -> list[TaskResult]:
    spark = context()
    conf = spark.getConf()
    shared, done, tries = spark.broadcast(job), spark.accumulator(0), _tries(conf)

    def run_slice(pending: Iterable[SparkTask]) -> Iterator[TaskResult]:
        running = TaskContext.get()
        is_last_try = running is None or running.attemptNumber() + 1 >= tries
        for task in pending:
            yield _attempt(shared.value, task, is_last_try)
            done.add(task.photos)
        _forget_zip_importers()

    count = slices(job.step, len(tasks), spark.defaultParallelism, not is_local(conf))
    results = spark.parallelize(tasks, count).mapPartitions(run_slice)
    shown = 0
    with ThreadPoolExecutor(1) as pool:
        collecting = pool.submit(results.collect)
        try:
            while not collecting.done():
                wait([collecting], timeout=0.5)
                now = done.value
                advance(now - shown)
                shown = now
        except KeyboardInterrupt:
            spark.cancelAllJobs()
            raise
    shared.destroy()
    return collecting.result()


def _forget_zip_importers() -> None:
    """Spark makes each zip importer reread its index before every task, which takes 90 ms.

    Python creates an importer again when an import needs it.
    """
    for path, finder in list(sys.path_importer_cache.items()):
        if isinstance(finder, zipimporter):
            del sys.path_importer_cache[path]


def _tries(conf: SparkConf) -> int:
    if not is_local(conf):
        return int(conf.get("spark.task.maxFailures", "4"))
    given = re.search(r",\s*(\d+)\s*]", conf.get("spark.master", ""))
    return int(given[1]) if given else 1


def _attempt(job: StepRun, task: SparkTask, is_last_try: bool) -> TaskResult:
    """Returns the last attempt's error. If it were raised, Spark would cancel every other task."""
    try:
        return run_task(job, task, is_last_try)
    except Exception as error:
        if not is_last_try:
            raise
        where = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{type(error).__name__} in {where.filename}, line {where.lineno}: {error}"
        return TaskResult(task.participant_id, task.day, error=cause)
