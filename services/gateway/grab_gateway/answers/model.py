"""The operator's vision-language model, at an OpenAI-compatible endpoint."""

import asyncio
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from threading import BoundedSemaphore
from typing import Any

import httpx
from pydantic import BaseModel, Field, ValidationError

from grab_shared.settings import Settings

AT_ONCE = 4  # each holds one of the gateway's threads
MOST_TOKENS, MOST_BYTES = 300, 2**20
ROUTE = "/chat/completions"
HINTS = {
    400: "Check that GRAB_ANSWER_MODEL names a model that takes pictures.",
    401: "Check GRAB_ANSWER_KEY.",
    403: "Check GRAB_ANSWER_KEY.",
    404: "Check GRAB_ANSWER_URL and GRAB_ANSWER_MODEL.",
    429: "Try again shortly.",
}


class NoAnswerError(Exception):
    """Its message goes to the caller. It never quotes the address or the endpoint's reply, which may hold a key."""


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None


class _Choice(BaseModel):
    message: _Message


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class LanguageModel:
    def __init__(self, settings: Settings) -> None:
        url = httpx.URL(settings.require("answer_url"))
        self.name, self.timeout = settings.require("answer_model"), settings.answer_timeout
        # The password is taken out of the address, which httpx logs.
        self.url = url.copy_with(userinfo=b"", path=url.path.rstrip("/").removesuffix(ROUTE) + ROUTE)
        self.auth = (url.username, url.password) if url.userinfo and not settings.answer_key else None
        self.headers = {"Accept-Encoding": "identity"}  # so that the limit on its size is one on memory
        if settings.answer_key:
            self.headers["Authorization"] = f"Bearer {settings.answer_key.get_secret_value()}"
        self.trusted = ssl.create_default_context()
        self.turns = BoundedSemaphore(AT_ONCE)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Nobody waits for one, or a slow model would hold every thread."""
        if not self.turns.acquire(blocking=False):
            raise NoAnswerError("The model is busy with other questions. Try again shortly.")
        try:
            yield
        finally:
            self.turns.release()

    def complete(self, messages: list[dict[str, Any]]) -> str:
        try:
            status, body = asyncio.run(self._exchange({"model": self.name, "messages": messages}))
        except TimeoutError:
            raise NoAnswerError(f"The model took more than {self.timeout:g} s (GRAB_ANSWER_TIMEOUT).") from None
        except httpx.HTTPError as error:
            raise NoAnswerError(
                f"The model can't be reached ({type(error).__name__}). Check GRAB_ANSWER_URL."
            ) from None
        if status != 200:
            hint = "Redirects are not followed. Check GRAB_ANSWER_URL." if status // 100 == 3 else HINTS.get(status, "")
            raise NoAnswerError(f"The model's endpoint answered {status}. {hint}".strip())
        try:
            content = _Completion.model_validate_json(body).choices[0].message.content or ""
        except ValidationError:
            raise NoAnswerError("The model's reply is not a chat completion. Check GRAB_ANSWER_URL.") from None
        return content if isinstance(content, str) else "".join(part.text for part in content)

    async def _exchange(self, request: dict[str, Any]) -> tuple[int, bytes]:
        """One deadline for it all, since httpx's own start again with every byte."""
        # No proxy and no redirect: footage goes only where the operator said.
        client = httpx.AsyncClient(
            auth=self.auth, headers=self.headers, trust_env=False, verify=self.trusted, timeout=None
        )
        async with asyncio.timeout(self.timeout), client:
            status, body = await self._post(client, request | {"max_tokens": MOST_TOKENS, "temperature": 0})
            # Reasoning models refuse both of those.
            refused = status == 400 and (b"max_tokens" in body or b"temperature" in body)
            return await self._post(client, request) if refused else (status, body)

    async def _post(self, client: httpx.AsyncClient, request: dict[str, Any]) -> tuple[int, bytes]:
        body = bytearray()
        async with client.stream("POST", self.url, json=request) as reply:
            async for chunk in reply.aiter_raw():
                body += chunk
                if len(body) > MOST_BYTES:
                    raise NoAnswerError("The model's reply is too large.")
        return reply.status_code, bytes(body)
