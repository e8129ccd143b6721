"""Networks on OpenVINO: no telemetry, compiled once and cached, one single-threaded copy for each busy core."""

import hashlib
import io
import platform
import sys
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import cv2
import numpy as np

from facehull.arrays import Matrix, Pixels
from facehull.errors import ModelError, UsageError
from facehull.files import write_file
from facehull.parallel import core_count
from facehull.vision.model_files import cache_folder

_importing = threading.Lock()


def import_openvino() -> ModuleType:
    """Importing OpenVINO sends a usage event, unless its telemetry package cannot be imported."""
    with _importing:
        block = "openvino_telemetry" not in sys.modules
        if block:
            sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
        try:
            import openvino
        finally:
            if block:
                del sys.modules["openvino_telemetry"]
    return openvino


@cache
def _core() -> Any:
    return import_openvino().Core()


class Network:
    """A network that takes one RGB picture, and that any number of threads may call.

    Each caller at work has a single-threaded copy to itself. OpenVINO's own streams would share the weights, but with
    more than one of them, version 2026.5 unpacks SFace's quantised weights wrongly, and differently in each run.
    """

    def __init__(self, path: Path, identity: str, adapt: Callable[[Any], Any]) -> None:
        """`adapt` makes the model take 1 x height x width x RGB bytes. `identity` must change when its result does."""
        self.path, self._identity, self._adapt = path, identity, adapt
        self._exported: Any = None
        self._idle: dict[int, Any] = {}
        """By the thread that used each last, whose core may still have it in its cache."""
        self._loading = threading.Lock()
        self._callers = threading.Semaphore(core_count())

    def __call__(self, pixels: Pixels) -> Matrix:
        """The network's first output."""
        with self._callers:
            request = self._idle.pop(threading.get_ident(), None) or self._another_request()
            try:
                picture = np.require(pixels[None], requirements=["C", "W"])
                request.infer({0: picture}, share_inputs=True, share_outputs=True)
                return request.get_output_tensor(0).data[0].astype(np.float32)
            except RuntimeError as error:
                raise self._cannot_run(error) from error
            finally:
                self._idle[threading.get_ident()] = request

    def _another_request(self) -> Any:
        with suppress(KeyError):
            return self._idle.popitem()[1]
        with self._loading:
            if self._exported is None:
                with suppress(OSError, RuntimeError):  # OpenVINO refuses what another processor compiled.
                    return self._imported(self._cached())
                return self._imported(self._compiled())
        return self._request_from(self._exported)

    def _imported(self, content: np.ndarray) -> Any:
        exported = import_openvino().Tensor(content, shared_memory=True)
        request = self._request_from(exported)
        self._exported = exported  # An imported model reads its weights from this buffer, which must outlive it.
        return request

    @staticmethod
    def _request_from(exported: Any) -> Any:
        return _core().import_model(exported, "CPU", _settings()).create_infer_request()

    @property
    def _cache_file(self) -> Path:
        processor = _core().get_property("CPU", "FULL_DEVICE_NAME"), cv2.getCPUFeaturesLine()
        host = (import_openvino().__version__, platform.machine(), processor, _settings())
        return cache_folder() / "compiled" / hashlib.sha256(repr((self._identity, host)).encode()).hexdigest()[:32]

    def _cached(self) -> np.ndarray:
        """OpenVINO trusts its own cache blindly, so ours ends in a checksum."""
        content = np.fromfile(self._cache_file, np.uint8)
        if _checksum(content[:-4].data) != content[-4:].tobytes():
            raise OSError("the checksum is wrong")
        return content[:-4]

    def _compiled(self) -> np.ndarray:
        exported = io.BytesIO()
        try:
            model = self._adapt(_core().read_model(self.path.read_bytes()))
            _core().compile_model(model, "CPU", _settings()).export_model(exported)
        except RuntimeError as error:
            raise self._cannot_run(error) from error
        with suppress(UsageError):  # A read-only cache only costs time.
            write_file(self._cache_file, exported.getvalue() + _checksum(exported.getbuffer()))
        return np.frombuffer(exported.getbuffer(), np.uint8)

    def _cannot_run(self, error: RuntimeError) -> ModelError:
        reason = str(error).strip().splitlines()[-1]
        return ModelError(f"{self.path} is not an ONNX network that facehull can run: {reason}")


def constant(numbers: Any) -> Any:
    return import_openvino().opset13.constant(np.array(numbers, np.float32, order="C"))


def values_of(outputs: list[Any]) -> list[Matrix]:
    """What parts of a graph come to that depend on no input, such as weights that are stored packed."""
    exact = _settings() | {"INFERENCE_PRECISION_HINT": "f32"}
    return list(_core().compile_model(import_openvino().Model(outputs, []), "CPU", exact)().values())


def taking_rgb_bytes(model: Any, *, bgr: bool, channels_last: bool = False, mean: Any = 0, scale: Any = 1) -> Any:
    """Fold layout, channel order and `(x - mean) / scale` into the model."""
    openvino = import_openvino()
    # Some exporters list the weights as further inputs, which nothing reads.
    inputs = [parameter for parameter in model.get_parameters() if parameter.output(0).get_target_inputs()]
    steps = openvino.preprocess.PrePostProcessor(openvino.Model(model.get_results(), inputs))
    steps.input(0).tensor().set_element_type(openvino.Type.u8).set_layout(openvino.Layout("NHWC"))
    steps.input(0).model().set_layout(openvino.Layout("NHWC" if channels_last else "NCHW"))
    preparation = steps.input(0).preprocess().convert_element_type(openvino.Type.f32)
    if bgr:
        preparation.reverse_channels()
    if np.any(np.asarray(mean) != 0):
        preparation.mean(np.broadcast_to(mean, 3).astype(float).tolist())
    if np.any(np.asarray(scale) != 1):
        preparation.scale(np.broadcast_to(scale, 3).astype(float).tolist())
    return steps.build()


def precision() -> str:
    return _settings()["INFERENCE_PRECISION_HINT"]


@cache
def _settings() -> dict[str, str]:
    # Some processors list bf16, but are slower with it. Arm's own choice, f16, has not been measured.
    prefers_bf16 = _core().get_property("CPU", "INFERENCE_PRECISION_HINT") == import_openvino().Type.bf16
    return {
        "NUM_STREAMS": "1",
        "INFERENCE_NUM_THREADS": "1",
        "ENABLE_CPU_PINNING": "NO",
        "INFERENCE_PRECISION_HINT": "bf16" if prefers_bf16 else "f32",
    }


def _checksum(content: memoryview) -> bytes:
    return zlib.crc32(content).to_bytes(4)
