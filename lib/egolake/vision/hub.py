"""Models from Hugging Face, which are downloaded unless the settings name a folder."""

import logging
from pathlib import Path
from typing import Any

from pydantic import AfterValidator

from egolake.core.digest import file_digest
from egolake.core.errors import EgolakeError
from egolake.vision.model_cache import cached_path

WEIGHTS_FILE = "model.safetensors"
REVISIONS = {
    "google/siglip-base-patch16-224": "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    "timm/mobilenetv3_large_100.ra_in1k": "96f46a1c52932f27492dff66c72378eb99b443a7",
    "facebook/detr-resnet-50": "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
}
"""The commit of each default model on Hugging Face. A lake knows these models by name alone, so
changing a commit here would mix two models' features."""


def hub_folder(name: str, files: list[str], setting: str) -> Path:
    """The cached folder of a model, `NAME` or `NAME@COMMIT`. Downloads it once."""

    def download(folder: Path) -> None:
        from huggingface_hub import snapshot_download
        from huggingface_hub.utils import disable_progress_bars

        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        disable_progress_bars()
        repository, _, commit = name.partition("@")
        commit = commit or REVISIONS.get(repository, "main")
        try:
            snapshot_download(repository, revision=commit, local_dir=folder, allow_patterns=files)
        except Exception as error:  # the hub's and its HTTP client's share no base class
            raise EgolakeError(
                f"Cannot download {name} ({type(error).__name__}): check its name, the network "
                f"and any proxy, or set {setting}."
            ) from error

    return cached_path(name.replace("/", "--"), download)


def must_hold(files: list[str]) -> AfterValidator:
    """For a setting that names the user's own folder of a model."""

    def check(folder: Path | None) -> Path | None:
        for name in files:
            if folder and not (folder / name).is_file():
                raise ValueError(f"{folder} has no {name}")
        return folder

    return AfterValidator(check)


def model_fingerprint(name: str, own_folder: Path | None) -> str:
    """The model's name. With a user's folder, whose files can change, it ends in a digest."""
    return f"{name}#{file_digest(own_folder / WEIGHTS_FILE)}" if own_folder else name


def load_pretrained(folder: Path, what: str, network_class: Any, *other_classes: Any) -> list[Any]:
    """A transformers network from a folder, and then its other parts, such as a processor."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    problem = EgolakeError(f"{folder} does not hold {what}.")
    try:
        network, report = network_class.from_pretrained(folder, output_loading_info=True)
        others = [each.from_pretrained(folder) for each in other_classes]
    except Exception as error:  # transformers, safetensors and torch share no base class
        raise problem from error
    if report["missing_keys"]:  # which transformers would fill with random numbers
        raise problem
    return [network.eval(), *others]
