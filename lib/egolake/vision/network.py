"""An ONNX model that travels as bytes and opens its session where it is first used."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from egolake.core.errors import EgolakeError

_CUDA = "CUDAExecutionProvider"


@dataclass(frozen=True)
class Device:
    gpu: int | None = None
    batch_size: int = 1
    """On a CPU batches gain little, and a picture on its own always gives the same bits."""


CPU = Device()


def gpu(index: int = 0) -> Device:
    return Device(index, batch_size=32)


def task_device() -> Device:
    """The GPU that Spark gave this task, if any."""
    from pyspark import TaskContext

    task = TaskContext.get()
    given = task.resources().get("gpu") if task else None
    return gpu(int(given.addresses[0])) if given and given.addresses else CPU


class Network:
    """Takes pictures as N x channels x height x width floats from 0 to 255."""

    def __init__(self, model: bytes) -> None:
        self.model = model
        self._sessions: dict[int | None, Any] = {}

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Network, (self.model,)

    def input_shape(self, device: Device = CPU) -> list[int | str]:
        return self._session(device).get_inputs()[0].shape

    def run(self, images: Sequence[Image.Image], device: Device = CPU) -> list[list[np.ndarray]]:
        """The network's outputs for each image. Only images of one size share a batch."""
        by_size = defaultdict(list)
        for index, image in enumerate(images):
            by_size[image.size].append(index)
        results = {}
        for indices in by_size.values():
            session = self._session(device)
            entry = session.get_inputs()[0]
            step = 1 if entry.shape[0] == 1 else device.batch_size
            for start in range(0, len(indices), step):
                batch = indices[start : start + step]
                pixels = np.stack([np.atleast_3d(np.asarray(images[index])) for index in batch])
                feed = {entry.name: pixels.transpose(0, 3, 1, 2).astype(np.float32, order="C")}
                for index, *outputs in zip(batch, *session.run(None, feed), strict=True):
                    results[index] = outputs
        return [results[index] for index in range(len(images))]

    def _session(self, device: Device) -> Any:
        if device.gpu not in self._sessions:
            self._sessions[device.gpu] = _open(self.model, device.gpu)
        return self._sessions[device.gpu]


def has_cuda() -> bool:
    return _CUDA in _runtime().get_available_providers()


def _runtime() -> Any:
    # Its official builds report to Microsoft unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime


def _open(model: bytes, gpu: int | None) -> Any:
    onnxruntime = _runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    if gpu is None:
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    # ONNX Runtime falls back to the CPU with only a warning, which would waste the GPU unseen.
    if has_cuda():
        onnxruntime.preload_dlls()
        choices = {"device_id": gpu, "use_tf32": 0, "cudnn_conv_algo_search": "HEURISTIC"}
        session = onnxruntime.InferenceSession(model, options, [(_CUDA, choices)])
        if _CUDA in session.get_providers():
            return session
    raise EgolakeError(
        "The task was given a GPU that ONNX Runtime cannot use: "
        "install onnxruntime-gpu in place of onnxruntime, or ask for no GPU."
    )
