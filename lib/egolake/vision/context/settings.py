"""Settings of the image-text model."""

from pathlib import Path

from pydantic import DirectoryPath, field_validator

from egolake.core.digest import file_digest
from egolake.core.settings import Section
from egolake.vision.weights import hub_folder

DEFAULT_MODEL = "google/siglip-base-patch16-224"
MODEL_FILES = ("config.json", "model.safetensors", "spiece.model", "tokenizer_config.json")


class ContextSettings(Section):
    """The image-text model, which says what a sample of the photos shows."""

    enabled: bool = True
    """Without it, interactions rest on faces and scene features, and activities on your labels."""
    model: str = DEFAULT_MODEL
    """The name of a SigLIP model on Hugging Face. The starters were made for the default."""
    folder: DirectoryPath | None = None
    """A folder that holds that model's files, to use in place of the download."""

    @field_validator("folder")
    @classmethod
    def _holds_a_model(cls, folder: DirectoryPath | None) -> DirectoryPath | None:
        for name in MODEL_FILES:
            if folder and not (folder / name).is_file():
                raise ValueError(f"{folder} has no {name}")
        return folder

    def model_folder(self) -> Path:
        """Downloads the model on first use, unless `folder` is set."""
        return self.folder or hub_folder(self.model, MODEL_FILES, "context.folder")

    def extractors(self) -> dict[str, str]:
        return {"context": self.model if self.enabled else "off"}

    def fingerprint(self) -> str:
        """The model's name, which ends in a digest where a file can change under it."""
        if not self.enabled:
            return "off"
        if not self.folder:
            return self.model
        return f"{self.model}#{file_digest(self.folder / 'model.safetensors')}"
