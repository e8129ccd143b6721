"""CompreFace's form of an error: a message, and a code that its clients act on."""

from starlette.exceptions import HTTPException

PREFIX = "/api/v1"
UNDEFINED, WRONG_KEY, NO_SUCH_IMAGE, MISSING_KEY, NOT_A_PICTURE, INVALID = 0, 10, 11, 20, 21, 26
NO_FACE, TOO_MANY_FACES, MISSING_PART, NO_SUCH_SUBJECT, SUBJECT_EXISTS = 28, 31, 34, 42, 43


class Refusal(HTTPException):
    def __init__(self, status: int, message: str, code: int) -> None:
        super().__init__(status, message)
        self.code = code


def as_json(error: HTTPException) -> dict[str, object]:
    return {"message": error.detail, "code": getattr(error, "code", UNDEFINED)}
