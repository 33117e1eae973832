"""Converts torch networks to ONNX. Importing it imports torch, which takes seconds."""

import logging
import warnings
from collections.abc import Callable
from typing import Any

import torch


class WithForward(torch.nn.Module):
    """A module that has the network's weights, and computes `function(network, pixels)`."""

    def __init__(self, network: Any, function: Callable[[Any, Any], torch.Tensor]) -> None:
        super().__init__()
        self.network, self.function = network, function
        self.eval()

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.function(self.network, pixels)


def to_onnx(network: Any, channels: int, side: int) -> bytes:
    """A torch network for square pictures, in batches of any size."""
    for name in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        example = torch.zeros(2, channels, side, side)
        program = torch.onnx.export(network, (example,), dynamic_shapes=({0: "n"},), verbose=False)
    assert program is not None
    model = program.model_proto
    for node in model.graph.node:  # stack traces, which name folders of the exporting machine
        del node.metadata_props[:]
    return model.SerializeToString()
