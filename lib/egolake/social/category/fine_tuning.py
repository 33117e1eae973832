"""Fine-tunes a VGG's fully connected layers on its stored convolutional features."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from egolake.core.errors import EgolakeError
from egolake.training.examples import Dataset
from egolake.training.loader import Batch
from egolake.training.optimise import NetworkConfiguration, fit_network
from egolake.training.task import TrainingJob

Layers = tuple[tuple[np.ndarray, np.ndarray], ...]


class FrameClassifier(nn.Module):
    """A VGG's fully connected layers, with a new output for single photos."""

    def __init__(self, layers: list[nn.Linear]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)
        self.dropout = nn.Dropout(0.5)
        self.output = nn.Linear(layers[-1].out_features, 1)

    def forward(self, batch: Batch) -> torch.Tensor:
        features = batch["scene"]
        for layer in self.layers:
            features = self.dropout(layer(features).relu())
        logits = self.output(features)[:, 0]
        return functional.binary_cross_entropy_with_logits(logits, batch["label"])


def fine_tuned_layers(
    name: str, train: Dataset, width: int, learning_rate: float, epochs: int, job: TrainingJob
) -> Layers:
    """Each photo carries its window's label."""
    layers = pretrained_layers(name, width)
    rows = (
        {"scene": features, "label": float(example.label)}
        for example in train
        for features in example.features["scene"]
    )
    options = NetworkConfiguration(
        optimiser="sgd", learning_rate=learning_rate, momentum=0.9, epochs=epochs
    )
    fit_network(lambda _: FrameClassifier(layers), rows, options, job, curve="fine_tuning_loss")
    return tuple((a.weight.detach().numpy().T, a.bias.detach().numpy()) for a in layers)


def pretrained_layers(name: str, width: int) -> list[nn.Linear]:
    """timm keeps a VGG's two fully connected layers as convolutions that cover their input."""
    import timm

    create_model: Callable = timm.create_model
    try:
        with torch.device("meta"):
            first = create_model(name).pre_logits.fc1
    except (AttributeError, RuntimeError):
        raise EgolakeError(f"fine_tune must name one of timm's VGGs, and is {name}.") from None
    if first.weight[0].numel() != width:
        raise EgolakeError(
            f"Fine-tuning {name} needs its convolutional features; build the lake with "
            f"vision.scene_model: {name} and vision.scene_layer: convolutional."
        )
    head = create_model(name, pretrained=True).pre_logits
    layers = []
    for convolution in (head.fc1, head.fc2):
        layer = nn.Linear(convolution.weight[0].numel(), convolution.out_channels, device="meta")
        layer.weight, layer.bias = nn.Parameter(convolution.weight.flatten(1)), convolution.bias
        layers.append(layer)
    return layers
