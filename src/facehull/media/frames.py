"""A video's decoded frames as a player would show them."""

from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from facehull.arrays import Pixels
from facehull.media.hdr import HDR_TRANSFERS, to_standard_range
from facehull.media.pixels import DisplayMatrix, turned

Size = tuple[int, int]
_UNTAGGED = 2
_LARGEST_STANDARD_DEFINITION = (1024, 576)


def shown_size(size: Size, matrix: DisplayMatrix) -> Size:
    return size[::-1] if abs(matrix[1]) > abs(matrix[0]) else size


def shown_pixels(frame: Any, fitted: Size, size: Size, matrix: DisplayMatrix) -> Pixels:
    """At its `fitted` size within the clip's. A frame of another shape than the first gets black bars."""
    sides = sorted((frame.width, frame.height), reverse=True)
    is_untagged_hd = frame.colorspace == _UNTAGGED and np.greater(sides, _LARGEST_STANDARD_DEFINITION).any()
    colours = "ITU709" if is_untagged_hd else None
    rgb = VideoReformatter().reformat(frame, *fitted, "rgb24", src_colorspace=colours, threads=1).to_ndarray()
    if frame.color_trc in HDR_TRANSFERS:
        rgb = to_standard_range(rgb, frame.color_trc)
    if fitted != size:
        across, down = np.subtract(size, fitted)
        rgb = np.pad(rgb, ((down // 2, down - down // 2), (across // 2, across - across // 2), (0, 0)))
    return turned(rgb, matrix)


def deinterlaced(frame: Any, before: Any) -> Any:
    """The frame `before` shows what stands still, which keeps all its lines."""
    if not frame.interlaced_frame:
        return frame
    is_alike = before and len({(each.width, each.height, each.format.name) for each in (before, frame)}) == 1
    graph = av.filter.Graph()
    source = graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=frame.time_base)
    graph.link_nodes(source, graph.add("yadif"), graph.add("buffersink")).configure()
    for each in (before if is_alike else frame, frame, None):
        graph.push(each)
    graph.pull()
    return graph.pull()
