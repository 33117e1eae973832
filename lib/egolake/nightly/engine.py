"""Running a step's tasks on Spark, which starts only when there is something to do."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

from egolake.lake.spark import context
from egolake.nightly.parts import Part, Result, StepRun, run_part
from egolake.study import ingest

# Enough Spark tasks to even out unequal units, few enough that launching them costs little.
SLICES_PER_CORE = 4


Engine = Callable[[StepRun, Sequence[Part], Callable[[int], object]], list[Result]]
"""Gives results in the tasks' order, and meanwhile reports the photos done since it last did."""


def run_on_spark(
    job: StepRun, tasks: Sequence[Part], advance: Callable[[int], object]
) -> list[Result]:
    spark = context()
    shared, done = spark.broadcast(job), spark.accumulator(0)

    def run_slice(pending: Iterable[Part]) -> Iterator[Result]:
        for task in pending:
            result = run_part(shared.value, task)
            done.add(task.photos)
            yield result

    slices = len(tasks)
    if not job.step.photos_per_part:
        slices = min(slices, SLICES_PER_CORE * spark.defaultParallelism)
    if job.step is ingest.STEP:
        # An empty slice has an idle core start its Python now, rather than when the photos wait.
        slices = max(slices, spark.defaultParallelism)
    results = spark.parallelize(tasks, slices).mapPartitions(run_slice)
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
