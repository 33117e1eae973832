"""The real nightly job with its tasks run in this process, for tests that need no JVM."""

import pickle

from egolake.nightly.run import run_nightly
from egolake.nightly.running.executor import run_task
from egolake.nightly.settings import Settings


def quick_settings(**sections):
    """The defaults, without the image-text model, and with a time zone for unlisted wearers."""
    ingest = {"timezone": "UTC", **sections.pop("ingest", {})}
    return Settings(**{"context": {"enabled": False}, "ingest": ingest, **sections})


def quick_config(folder):
    """The same, as a command's arguments."""
    (folder / "quick.yaml").write_text("context: {enabled: false}\ningest: {timezone: UTC}\n")
    return "--config", str(folder / "quick.yaml")


def in_process(job, tasks, advance):
    shared = _sent(job)
    return [_sent(run_task(shared, _sent(task))) for task in tasks]


def _sent(value):
    """As Spark would hand it from one process to another."""
    return pickle.loads(pickle.dumps(value))


def run_in_process(photos, lake_path, settings=None, **options):
    return run_nightly(
        photos, lake_path, settings or quick_settings(), engine=in_process, **options
    )
