from types import SimpleNamespace

import numpy as np
import pytest
from helpers import SFACE

from facehull.vision import runtime
from facehull.vision.embedding import named


def test_a_compiled_network_that_openvino_refuses_is_compiled_again(models, tmp_path, monkeypatch):
    monkeypatch.setenv("FACEHULL_CACHE", str(tmp_path))
    crop = np.random.default_rng(0).integers(256, size=(112, 112, 3), dtype=np.uint8)
    expected = named("sface", models / SFACE.name).network(crop)
    (cached,) = (tmp_path / "compiled").iterdir()
    foreign = b"compiled for another processor" * 100
    cached.write_bytes(foreign + runtime._checksum(foreign))
    np.testing.assert_array_equal(named("sface", models / SFACE.name).network(crop), expected)
    assert cached.stat().st_size > 10**6


@pytest.mark.parametrize(("preferred", "used"), [("bf16", "bf16"), ("f32", "f32"), ("f16", "f32")])
def test_bf16_is_used_only_where_openvino_would_choose_it(monkeypatch, preferred, used):
    answers = {
        "OPTIMIZATION_CAPABILITIES": ["BF16", "FP32"],
        "INFERENCE_PRECISION_HINT": getattr(runtime.import_openvino().Type, preferred),
    }
    monkeypatch.setattr(runtime, "_core", lambda: SimpleNamespace(get_property=lambda _, name: answers[name]))
    assert runtime._settings.__wrapped__()["INFERENCE_PRECISION_HINT"] == used
