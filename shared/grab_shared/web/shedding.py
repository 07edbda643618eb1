"""Refuses searches beyond those that can be answered soon, so that a flood leaves no queue behind it."""

from collections.abc import AsyncIterator, Callable

from grab_shared.errors import TooOftenError


def at_most(searches: int) -> Callable[[], AsyncIterator[None]]:
    """A dependency for the routes that share the limit. It runs on the event loop, so it needs no lock."""
    in_hand = 0

    async def take_a_place() -> AsyncIterator[None]:
        nonlocal in_hand
        if in_hand >= searches:
            raise TooOftenError("The server has as many searches in hand as it can take. Try again shortly.", 1)
        in_hand += 1
        try:
            yield
        finally:
            in_hand -= 1

    return take_a_place
