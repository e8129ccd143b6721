"""Optional dependencies."""

import importlib
from types import ModuleType

from facehull.errors import UsageError


def require(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UsageError(
            f"this needs {module}: install facehull with its '{extra}' extra (pip install '.[{extra}]' in a checkout)"
        ) from error
