"""Which local user is at the other end of a connection. Only Linux tells, in /proc/net (see proc_net(5))."""

import sys
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path

Endpoint = tuple[str, int]

_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))


def peer_user(client: Endpoint, server: Endpoint) -> int | None:
    """The user id that owns the client's socket, or None if the system does not say."""
    ports = f":{client[1]:04X}", f":{server[1]:04X}"
    for table in _TABLES:
        try:
            rows = table.read_text(encoding="ascii").splitlines()[1:]
        except OSError:
            continue
        for _, own, other, _, _, _, _, user, *_ in (row.split() for row in rows if ports[0] in row):
            if own.endswith(ports[0]) and other.endswith(ports[1]) and _host(own) == _plain(ip_address(client[0])):
                return int(user)
    return None


def _host(endpoint: str) -> IPv4Address | IPv6Address:
    """The kernel prints an address as 32-bit words in the machine's byte order."""
    digits = endpoint.partition(":")[0]
    words = (int(digits[at : at + 8], 16).to_bytes(4, sys.byteorder) for at in range(0, len(digits), 8))
    return _plain(ip_address(b"".join(words)))


def _plain(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
