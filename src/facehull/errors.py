"""Everything facehull raises or warns about. Each message is one line that names the cause and the remedy."""


class FacehullError(Exception):
    """Base of every error that facehull raises on purpose."""


class UsageError(FacehullError, ValueError):
    """A call that cannot work as it was made."""


class UnreadableError(FacehullError):
    """A photo or clip that cannot be read."""


class NotMediaError(UnreadableError):
    """A file that is neither a photo nor a clip, and does not claim to be one."""


class NoFaceError(FacehullError):
    """A source that had to show one clear face, and does not."""


class GalleryError(FacehullError):
    """A gallery that cannot be opened, read or written."""


class UnknownPersonError(FacehullError, LookupError):
    """A person, enrolled face or group that the gallery does not hold."""


class ModelError(FacehullError):
    """A network or trained model that is damaged, or is not the one expected."""


class NetworksUnavailableError(ModelError):
    """A network's file is neither on disk nor to be had from the hub."""


class NotCalibratedError(ModelError):
    """A network for which nobody knows yet what its scores mean."""


class RecalibratedError(ModelError, GalleryError):
    """A gallery that rests on another calibration than its network has now."""


class FallbackWarning(UserWarning):
    """The `classic` engine is standing in, because the networks cannot be had; or it has just given way to them."""


class LicenceWarning(UserWarning):
    """The network that was asked for may not be used for every purpose."""


def check_choice(what: str, value: str | None, allowed: tuple[str | None, ...]) -> None:
    if value not in allowed:
        raise UsageError(f"{what} must be one of {', '.join(filter(None, allowed))}, not {value!r}")


def cause_of(error: BaseException) -> str:
    """The first line of a foreign error, without the errno and file name that our own messages repeat."""
    text = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
    return text.splitlines()[0]
