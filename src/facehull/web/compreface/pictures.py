"""The pictures of a request, as multipart or as base64, and their faces in CompreFace's form."""

import base64
import json
import time
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError
from starlette.datastructures import UploadFile

from facehull import __version__
from facehull.core.samples import unit_rows
from facehull.errors import NotMediaError
from facehull.face import Face
from facehull.library.gallery import Gallery, GivenFile
from facehull.media.sources import Item
from facehull.scanning.scan import Wanted
from facehull.web.compreface import errors
from facehull.web.compreface.errors import Refusal


class Parameters(BaseModel):
    subject: str = ""
    limit: int = Field(0, ge=0)
    det_prob_threshold: float = Field(0.8, ge=0, le=1)
    prediction_count: int = Field(1, ge=-1)
    face_plugins: str = ""
    status: bool = False
    detect_faces: bool = True


@dataclass(frozen=True)
class Sent:
    parameters: Parameters
    parts: dict[str, Any]

    def item(self, name: str) -> Item:
        part = self.parts.get(name)
        if isinstance(part, UploadFile):
            file: Any = part.file
            return file.as_item(part.filename or name)
        if not isinstance(part, str):
            raise Refusal(400, f"the picture {name!r} is missing", errors.MISSING_PART)
        try:
            return Item(name, base64.b64decode(part.rpartition(",")[2]))
        except ValueError as error:
            raise Refusal(400, f"{name!r} is not base64", errors.INVALID) from error

    def scan(self, name: str, gallery: Gallery, wanted: Wanted, *, only_one: bool = False) -> "Seen":
        began, parameters, item = time.perf_counter(), self.parameters, self.item(name)
        try:
            is_crop, least = not parameters.detect_faces, parameters.det_prob_threshold
            file = gallery.examine_photo(item, wanted, aligned=is_crop, least_score=least)
        except NotMediaError as error:
            raise Refusal(400, f"{name!r} is not a photo", errors.NOT_A_PICTURE) from error
        if not file.scan.faces:
            raise Refusal(400, "No face is found in the given image", errors.NO_FACE)
        if only_one and file.scan.faces[1:]:
            raise Refusal(400, "More than one face in the image", errors.TOO_MANY_FACES)
        return Seen(file, file.scan.faces, parameters, round(1000 * (time.perf_counter() - began), 1))


@dataclass(frozen=True)
class Seen:
    file: GivenFile
    faces: tuple[Face, ...]
    parameters: Parameters
    milliseconds: float

    def records(self) -> list[dict[str, Any]]:
        """Plug-ins that guess age, sex or anything else are left out."""
        return [self._record(face) for face in self.faces[: self.parameters.limit or None]]

    def versions(self) -> dict[str, Any]:
        version = f"facehull {__version__}"
        return {"plugins_versions": {"detector": version, "calculator": version}} if self.parameters.status else {}

    def _record(self, face: Face) -> dict[str, Any]:
        plugins = self.parameters.face_plugins.replace(" ", "").split(",")
        box = dict(zip(("x_min", "y_min", "x_max", "y_max"), face.box, strict=True))
        record: dict[str, Any] = {"box": {"probability": face.score, **box}}
        if "landmarks" in plugins:
            record["landmarks"] = [[round(x), round(y)] for x, y in face.landmarks or ()]
        if "calculator" in plugins:
            record["embedding"] = unit_rows(face.descriptors.ravel()).tolist()
        if self.parameters.status:
            record["execution_time"] = {"detector": self.milliseconds, "calculator": 0.0}
        return record


async def _sent(request: Request) -> Sent:
    """Like CompreFace, it takes a parameter from the query or the form, and an empty one as none."""
    parts = await _parts_of(request)
    given = {name: value for name, value in (parts | dict(request.query_params)).items() if value != ""}
    try:
        return Sent(Parameters.model_validate(given), parts)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error


async def _parts_of(request: Request) -> dict[str, Any]:
    if "json" not in request.headers.get("content-type", "").lower():
        return dict(await request.form())
    try:
        return {**json.loads(await request.body())}
    except (ValueError, TypeError, RecursionError) as error:
        raise Refusal(400, "the body is not a JSON object", errors.INVALID) from error


Pictures = Annotated[Sent, Depends(_sent)]
