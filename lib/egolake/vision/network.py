"""Runs ONNX models on a CPU or a GPU."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from egolake.core.errors import EgolakeError

_CUDA = "CUDAExecutionProvider"
RECORD_PLACEMENT = "session.record_ep_graph_assignment_info"
COSTLY_OPERATORS = ("MatMul", "Gemm", "Conv", "Attention")


@dataclass(frozen=True)
class Device:
    """Where networks run: on the CPU, or on the GPU with this index."""

    gpu: int | None = None
    batch_size: int = 1
    """It is 1 on a CPU, where batches gain little. A quantised network also scales its input by the
    whole batch, so a picture's result would depend on the others."""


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
    """An ONNX model that is pickled as bytes, and opens its session where it is first used.

    The model takes pictures as N x channels x height x width floats from 0 to 255.
    """

    def __init__(self, model: bytes) -> None:
        self.model = model
        self._sessions: dict[int | None, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sessions": {}}

    def input_side(self, device: Device = CPU) -> int:
        """In pixels, for a model that takes squares of one size."""
        return int(self._session(device).get_inputs()[0].shape[-1])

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
    if not has_cuda():
        raise EgolakeError(
            "The task was given a GPU that ONNX Runtime cannot use: "
            "install onnxruntime-gpu in place of onnxruntime, or ask for no GPU."
        )
    from egolake.vision.quantisation import dequantised

    onnxruntime.preload_dlls()
    options.add_session_config_entry(RECORD_PLACEMENT, "1")
    choices = {"device_id": gpu, "use_tf32": 0, "cudnn_conv_algo_search": "HEURISTIC"}
    session = onnxruntime.InferenceSession(dequantised(model), options, [(_CUDA, choices)])
    session.disable_fallback()
    check_placement(session, _CUDA)
    return session


def check_placement(session: Any, provider: str) -> None:
    """ONNX Runtime silently leaves to the CPU any node, or whole model, that a GPU cannot run.

    That is intended for arithmetic on shapes, so only the costly operators are checked.
    """
    misplaced = Counter(
        node.op_type
        for part in session.get_provider_graph_assignment_info()
        if part.ep_name != provider
        for node in part.get_nodes()
        if any(name in node.op_type for name in COSTLY_OPERATORS)
    )
    if misplaced:
        nodes = ", ".join(f"{count} {name}" for name, count in misplaced.items())
        raise EgolakeError(
            f"The task was given a GPU, but ONNX Runtime left these nodes on the CPU: {nodes}. "
            "Check that onnxruntime-gpu matches the installed CUDA and cuDNN, or ask for no GPU."
        )
