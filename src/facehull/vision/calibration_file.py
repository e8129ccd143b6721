"""Which calibration a descriptor has: the one that the user fitted for its network, or else the one that is shipped."""

import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facehull.arrays import State
from facehull.errors import ModelError, NotCalibratedError
from facehull.files import replacing
from facehull.networks import NETWORKS
from facehull.options import Setup
from facehull.vision.model_files import cache_folder
from facehull.vision.population import Population, fitted_population

CALIBRATION_FILE = "calibration.npz"


class Calibration(NamedTuple):
    population: Population
    fingerprint: str | None = None
    """Changes if directions do. A shipped calibration has none, and changes only with the gallery's format."""


def calibration_path(setup: Setup) -> Path:
    return (setup.network or cache_folder() / "models" / str(setup.descriptor)) / CALIBRATION_FILE


def save_calibration(setup: Setup, identity: str, population: Population) -> Path:
    with replacing(path := calibration_path(setup)) as draft:
        np.savez(draft, allow_pickle=False, identity=np.array(identity), **population.state())
        draft.chmod(0o644)  # It holds no face, and workers may run under other accounts.
    return path


def load_calibration(setup: Setup, identity: str | None = None) -> Calibration:
    """The `identity` is that of the network as it is now."""
    path, name = calibration_path(setup), setup.network or setup.descriptor
    is_shipped = not setup.network and (name not in NETWORKS or NETWORKS[str(name)].is_fitted)
    if is_shipped and not path.exists():
        return Calibration(fitted_population(setup.descriptor))
    if setup.network and not setup.network.is_dir():
        raise ModelError(
            f"the network's folder {name} is not there; name its new place with `facehull rebuild --network`"
        )
    remedy = (
        f"`facehull rebuild --network {name}` fits one to a library that you have indexed with another network,"
        f" and `facehull calibrate FOLDER_OF_PEOPLE --network {name}` to a folder"
    )
    try:
        with np.load(path) as stored:
            state = dict(stored)
        fitted_for, population = str(state["identity"]), Population.restore(_in_present_form(state))
    except Exception as error:  # Missing, or damaged in any of the ways that a zip file can be.
        raise NotCalibratedError(f"the network {name} has no usable calibration at {path}; {remedy}") from error
    if identity not in (None, fitted_for):
        raise NotCalibratedError(f"the network {name} has changed since it was calibrated; {remedy}")
    arrays = (array.tobytes() for key, array in state.items() if key == "mean" or key.startswith("kinds."))
    return Calibration(population, f"{zlib.crc32(b''.join(arrays)):08x}")


def _in_present_form(state: State) -> State:
    """Release 0.2.0 stored no axes, and made its excesses from the crowding by this rule."""
    if (crowding := state.get("kinds.crowding")) is None:
        return state
    return state | {
        "kinds.axes": np.empty((len(crowding), 0, len(state["mean"])), np.float32),
        "kinds.kind_excess": (2.5 * crowding).clip(0, 0.87) + (2 * (crowding - 0.85)).clip(0, 3.5),
        "kinds.flaw_excess": (3 * state["kinds.flaw_crowding"]).clip(max=4.4),
    }
