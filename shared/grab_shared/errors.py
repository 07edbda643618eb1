"""Errors whose message is written for the user: it names the cause and, where there is one, the cure."""

import errno


def is_disk_full(error: BaseException | None) -> bool:
    """It, or what caused it."""
    if error is None:
        return False
    return getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or is_disk_full(error.__cause__)


class GrabError(Exception):
    pass


class InvalidRequestError(GrabError):
    pass


class NotSignedInError(GrabError):
    pass


class ForbiddenError(GrabError):
    pass


class TooLargeError(GrabError):
    pass


class TooOftenError(GrabError):
    def __init__(self, message: str, wait_seconds: int) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds


class NotFoundError(GrabError):
    """It doesn't exist, or it is outside the caller's scope: the two are never told apart."""


class ConflictError(GrabError):
    """The video is not in a state to answer: it is not indexed yet, or its file is gone."""


class UnreadableVideoError(GrabError):
    """These bytes can't be indexed, however often we try."""


class DecoderCrashError(GrabError):
    """The child process died or hung. The file may be to blame, or the machine."""


class ModelError(GrabError):
    """A model's weights can't be fetched or read."""


class UnavailableError(GrabError):
    """Something that we depend on is down. No file or request is to blame, so try again later."""

    @classmethod
    def of(cls, service: str) -> "UnavailableError":
        return cls(f"The {service} is not available. Try again shortly.")

    @property
    def for_operators(self) -> str:
        """With the cause, which may name internal hosts and so is kept from callers."""
        return f"{self} ({self.__cause__})" if self.__cause__ else str(self)
