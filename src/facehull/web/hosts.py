"""The names by which the server may be called. Any other may be a foreign site's, pointed at this machine."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlsplit

from facehull.errors import UsageError

Address = tuple[str, int | None]
_USUAL_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Hosts:
    scheme: str
    port: int
    named: frozenset[Address]
    """By the user. Without a port, one is answered on any."""

    @classmethod
    def of(cls, scheme: str, port: int, names: Iterable[str]) -> "Hosts":
        addresses = {name: _address_of(name.partition("://")[2].rstrip("/") or name) for name in names}
        if wrong := [name for name, address in addresses.items() if address is None or "*" in name]:
            raise UsageError(f"--allow-host takes a name such as facehull, or localhost:8000, not {wrong[0]!r}")
        return cls(scheme, port, frozenset(filter(None, addresses.values())))

    def answers(self, host: str, reached_at: str) -> bool:
        """`reached_at` is this machine's address that the connection came to."""
        name, port = _address_of(host) or ("", None)
        port = port or _USUAL_PORTS[self.scheme]
        is_own = name in ("127.0.0.1", "localhost", reached_at) and port == self.port
        return is_own or not self.named.isdisjoint([(name, None), (name, port)])

    def trusts(self, origin: str, host: str) -> bool:
        """The page's own origin, or a proxy's. Another port of the same name may be another program."""
        scheme, _, rest = origin.lower().partition("://")
        if scheme not in _USUAL_PORTS or not (address := _address_of(rest)):
            return False
        own = [(name, self.port) for name in ("127.0.0.1", "localhost")]
        return address in (_address_of(host), *self.named, *own)


def _address_of(text: str) -> Address | None:
    try:
        parts = urlsplit(f"//{text}")
        return (parts.hostname, parts.port) if parts.hostname and parts.netloc == text and "@" not in text else None
    except ValueError:
        return None
