"""The table of networks that facehull knows by name. No other module asks which of them it has."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ModelFile:
    name: str
    repository: str
    revision: str
    size: int
    sha256: str
    path_in_repository: str | None = None
    """If it has another name there."""


@dataclass(frozen=True)
class NamedNetwork:
    """An embedding network that takes RGB as `(pixel - mean) / scale`."""

    file: ModelFile
    mean: float = 0.0
    scale: float = 1.0
    restriction: str | None = None
    """What its licence allows, unless that is anything. Such a network is used only if the user names it."""
    polishes_landmarks: bool = False
    """It is chosen for accuracy, so each face gets two more close looks, which take a sixth of a small photo's time."""
    is_fitted: bool = True
    """Its calibration and its integer ranges come with facehull."""


YUNET = ModelFile(
    "face_detection_yunet_2023mar.onnx",
    "opencv/face_detection_yunet",
    "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310",
    232_589,
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
_SFACE = ModelFile(
    "face_recognition_sface_2021dec_int8bq.onnx",
    "opencv/face_recognition_sface",
    "3d7082438a6e4551e840c9b2bb60b71e8da4b524",
    10_667_852,
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
_BUFFALO_S = ModelFile(
    "w600k_mbf.onnx",
    "immich-app/buffalo_s",
    "0ff1751885575e62e084dff70549ce24a11fa5dc",
    13_616_099,
    "9cc6e4a75f0e2bf0b1aed94578f144d15175f357bdc05e815e5c4a02b319eb4f",
    "recognition/model.onnx",
)
_BUFFALO_L = ModelFile(
    "w600k_r50.onnx",
    "immich-app/buffalo_l",
    "d09715916a0778919a770c343533641e250b8699",
    174_383_860,
    "4c06341c33c2ca1f86781dab0e829f88ad5b64be9fba56e56bc9ebdefc619e43",
    "recognition/model.onnx",
)
_RESEARCH = "insightface allows its weights for non-commercial research only"

DEFAULT_NETWORK = "sface"
NETWORKS = {
    DEFAULT_NETWORK: NamedNetwork(_SFACE),
    "buffalo_s": NamedNetwork(_BUFFALO_S, 127.5, 127.5, _RESEARCH, polishes_landmarks=True),
    "buffalo_l": NamedNetwork(_BUFFALO_L, 127.5, 127.5, _RESEARCH, polishes_landmarks=True, is_fitted=False),
}
DESCRIPTION_FILE = "network.toml"
"""In the folder of a network that the user plugs in."""
