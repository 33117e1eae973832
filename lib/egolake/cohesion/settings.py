"""Settings of group cohesion."""

from typing import Literal

from pydantic import DirectoryPath, Field, FilePath

from egolake.core.settings import Section

TIMM_NAME = r"^(timm/)?\w[\w.-]*$"


class CohesionSettings(Section):
    """The networks behind the cohesion model. A trained model carries its own backbones."""

    scene_backbone: str | None = Field(default=None, pattern=TIMM_NAME)
    """The timm network that describes the scene; the paper's is `densenet161.tv_in1k`. Unset: the
    one in `vision.scene_model`. Weights in `vision.models_folder` replace the download."""
    valence: FilePath | None = None
    """A CSV of `image,valence` beside its images, on which the scene backbone is fine-tuned."""
    skeleton_backbone: str = Field(default="efficientnet_b3.ra2_in1k", pattern=TIMM_NAME)
    """The timm network that describes the drawn skeletons."""
    keypoints: Literal["blazepose", "keypointrcnn_resnet50_fpn"] | None = "blazepose"
    """The model that finds the skeletons in the next training; null leaves their branch out."""
    keypoints_folder: DirectoryPath | None = None
    """A folder that holds BlazePose's wheel or Keypoint R-CNN's .pth file, to use in place of
    the download."""
