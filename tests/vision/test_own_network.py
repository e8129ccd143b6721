"""Plugging in an ONNX embedding network: here, one that only shrinks the picture."""

import numpy as np
import onnx
import pytest
from helpers import names, run
from onnx import TensorProto, helper, numpy_helper

import facehull
from facehull import Gallery
from facehull.vision.detection import Detection
from facehull.vision.embedding import plugged_in


def build_network(folder, description='channels = "RGB"\nmean = 127.5\nscale = 127.5\n', layout="NCHW"):
    folder.mkdir(exist_ok=True)
    nodes = [
        helper.make_node("Transpose", ["input"], ["planes"], perm=[0, 1, 2, 3] if layout == "NCHW" else [0, 3, 1, 2]),
        helper.make_node("AveragePool", ["planes"], ["small"], kernel_shape=[8, 8], strides=[8, 8]),
        helper.make_node("Reshape", ["small", "flat"], ["embedding"]),
    ]
    shape = ["batch", 3, 112, 112] if layout == "NCHW" else ["batch", 112, 112, 3]
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, size)]
        for name, size in (("input", shape), ("embedding", ["batch", 588]))
    ]
    graph = helper.make_graph(nodes, "shrink", *ends, [numpy_helper.from_array(np.array([-1, 588]), "flat")])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), folder / "shrink.onnx")
    (folder / "network.toml").write_text(description)
    return folder


@pytest.mark.parametrize(("channels", "layout"), [("RGB", "NCHW"), ("BGR", "NHWC")])
def test_the_input_is_prepared_as_described(tmp_path, channels, layout):
    build_network(
        tmp_path, f'channels = "{channels}"\nlayout = "{layout}"\nmean = [10, 20, 30]\nscale = [1, 2, 4]', layout
    )
    picture = np.full((112, 112, 3), (200, 120, 40), np.uint8)
    expected = (picture[0, 0, :: 1 if channels == "RGB" else -1] - np.array([10, 20, 30])) / (1, 2, 4)
    found = plugged_in(tmp_path).describe(picture, Detection(np.zeros(4), None, 1))[0, ::196]
    np.testing.assert_allclose(found / np.linalg.norm(found), expected / np.linalg.norm(expected), atol=0.01)


def test_a_network_is_calibrated_and_then_serves_a_gallery(classic_gallery, orl, tmp_path):
    network = build_network(tmp_path / "network")
    for number, photos in enumerate(orl[12:]):
        (tmp_path / "people" / str(number)).mkdir(parents=True)
        for photo in photos[:4]:
            (tmp_path / "people" / str(number) / photo.name).write_bytes(photo.read_bytes())
    with pytest.raises(facehull.ModelError, match="facehull calibrate"):
        facehull.verify(orl[0][0], orl[0][1], network=network, engine="classic")
    run("calibrate", tmp_path / "people", "--network", network, "--engine", "classic")
    run("rebuild", "--network", network, "--gallery", classic_gallery)
    with Gallery(classic_gallery) as gallery:
        assert [names(gallery, photos[0]) for photos in orl[8:12]] == [[None]] * 4
        gallery.stranger_rate = 1
        assert sum(names(gallery, photos[5]) == [f"p{number}"] for number, photos in enumerate(orl[:8])) >= 6
    (tmp_path / "people/0").rename(tmp_path / "left out")
    facehull.calibrate(tmp_path / "people", network, engine="classic")
    with pytest.raises(facehull.GalleryError, match="calibrated again"), Gallery(classic_gallery) as gallery:
        gallery.identify(orl[0][0])
    build_network(network, "mean = 0")
    with pytest.raises(facehull.GalleryError, match="another network"), Gallery(classic_gallery) as gallery:
        gallery.identify(orl[0][0])


@pytest.mark.parametrize("description", ["colour = 'RGB'", "channels = 'GBR'", "scale = 0", "mean = [1, 2]", "mean ="])
def test_a_wrong_description_is_explained(tmp_path, description):
    with pytest.raises(facehull.ModelError, match=r"network\.toml"):
        plugged_in(build_network(tmp_path, description))
