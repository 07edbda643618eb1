"""Keeps webhooks from being aimed at the network that GRAB itself is on."""

import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from grab_shared.errors import InvalidRequestError

Networks = Sequence[IPv4Network | IPv6Network]
# IPv6 addresses that end in an IPv4 one, and lead to it: mapped, compatible and NAT64.
WRAPPERS = [IPv6Network(each) for each in ("::ffff:0:0/96", "::/96", "64:ff9b::/96", "64:ff9b:1::/48")]


def is_allowed(address: IPv4Address | IPv6Address, allowed: Networks) -> bool:
    if any(address in network for network in allowed):
        return True
    if isinstance(address, IPv6Address):
        if any(address in wrapper for wrapper in WRAPPERS):
            return is_allowed(IPv4Address(address.packed[-4:]), allowed)
        if address.sixtofour or address.teredo or address.is_site_local:
            return False
    return address.is_global and not address.is_multicast


def resolve(host: str, allowed: Networks) -> list[str]:
    """Connect to these and not to the name, which could answer otherwise the next time it is asked."""
    try:
        found = [str(entry[4][0]) for entry in socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError):
        raise InvalidRequestError(f"The host {host} can't be found.") from None
    if not all(is_allowed(ip_address(address), allowed) for address in found):
        raise InvalidRequestError(
            f"{host} is on a private network. The operator can allow it in GRAB_WEBHOOK_NETWORKS."
        )
    return found
