"""ONNX Runtime, set up the one way that Threadwise uses it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


def session(graph: Path | bytes) -> "InferenceSession":
    """Each call runs on its caller's thread, so that callers decide how many cores to use."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # Failures are raised; it need not print them too.
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
