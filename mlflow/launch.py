"""`egolake train` under `mlflow run`, behaving as it would have where that command was typed."""

import os
import sys
from pathlib import Path
from urllib.parse import unquote

from egolake.cli import main

if __name__ == "__main__":
    # MLflow starts this in the project's folder, which would misplace relative paths.
    os.chdir(f"/proc/{os.getppid()}/cwd")
    # Given no registry, it passes on its own default, where the nightly job would never look.
    defaults = ("sqlite:///mlflow.db", f"sqlite:///{Path('mlflow.db').resolve()}")
    if unquote(os.environ["MLFLOW_TRACKING_URI"]) in defaults:
        del os.environ["MLFLOW_TRACKING_URI"], os.environ["MLFLOW_RUN_ID"]
        print(
            "egolake: MLFLOW_TRACKING_URI is not set, so `mlflow run` made ./mlflow.db and an "
            "empty run there; you can delete both. The results go to the lake's registry.",
            file=sys.stderr,
        )
    sys.exit(main(["train", *sys.argv[1:]]))
