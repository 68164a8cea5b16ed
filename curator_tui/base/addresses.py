"""Where a server listens, and what its users type. Nothing here sends a packet."""

import socket
import struct
import sys
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from curator_tui.base.errors import InputError

_GET_INTERFACE_ADDRESS = 0x8915  # SIOCGIFADDR
_VIRTUAL = ("docker", "br-", "veth", "virbr", "tun", "wg")


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        both = host == "::" and socket.has_dualstack_ipv6()
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=both)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise InputError(f"cannot listen on {host}:{port}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def urls(host: str, port: int) -> list[str]:
    """The addresses that reach a server bound to `host`, the likeliest first."""
    names = (_own_addresses() or ["127.0.0.1"]) if host in ("", "0.0.0.0", "::") else [host]
    return [f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}" for name in names]


def checked_url(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        is_bare = parts.path in ("", "/") and not (parts.query or parts.fragment or parts.username)
        if parts.scheme in ("http", "https") and parts.hostname and is_bare and parts.port != 0:
            usual_port = ":443" if parts.scheme == "https" else ":80"
            return f"{parts.scheme}://{parts.netloc.lower().removesuffix(usual_port)}"
    raise InputError("must be an address with no path, such as https://lab.example.org", "--url")


def is_loopback(url: str) -> bool:
    try:
        name = urlsplit(url).hostname or ""
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False


def _own_addresses() -> list[str]:
    if sys.platform != "linux":
        return []
    import fcntl

    found, routed = {}, _default_interfaces()
    with socket.socket(type=socket.SOCK_DGRAM) as handle:
        for _, name in socket.if_nameindex():
            with suppress(OSError):  # It has no IPv4 address.
                request = struct.pack("256s", name.encode())
                answer = fcntl.ioctl(handle, _GET_INTERFACE_ADDRESS, request)
                found[name] = socket.inet_ntoa(answer[20:24])
    names = sorted(found, key=lambda name: (name.startswith(_VIRTUAL), name not in routed))
    return [found[name] for name in names if not ip_address(found[name]).is_loopback]


def _default_interfaces() -> set[str]:
    with suppress(OSError):
        routes = map(str.split, Path("/proc/net/route").read_text().splitlines())
        return {route[0] for route in routes if route[1:2] == ["00000000"]}
    return set()
