"""One fold of one trial. It is a module of its own, so that executors do not import MLflow."""

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.training.examples import Dataset
from egolake.training.scoring import outcomes_of
from egolake.training.task import Configuration, Fitting, Task


def run_trial(
    task: Task, job: Fitting, fit: tuple[Configuration, Dataset, Dataset]
) -> pd.DataFrame | str:
    """The fold's outcomes, or why there are none: a diverging trial must not end the search."""
    configuration, train, test = fit
    try:
        return outcomes_of(task.fit(train, configuration, job), test)
    except EgolakeError as error:
        return str(error)
