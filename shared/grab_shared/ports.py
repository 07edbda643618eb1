"""What one service asks of another. `grab_cli.wiring` chooses who answers."""

from collections.abc import Callable, Sequence
from typing import Protocol

from grab_shared.messages import Located, Sought, Taken
from grab_shared.models import Model
from grab_shared.search_contract import (
    KeyframeHit,
    KeyframeRequest,
    LocalizeRequest,
    Moment,
    Moments,
    Relevance,
    RelevanceRequest,
    Results,
    SearchRequest,
)
from grab_shared.vectors import Floats, Pictures
from grab_shared.vocabulary import Pivot, Scope


class Encoder(Protocol):
    """Many threads may call it at once. Vectors have unit length."""

    @property
    def model(self) -> Model: ...

    def embed_pictures(self, pictures: Pictures) -> Floats:
        """The pictures are already squashed to the model's size."""

    def embed_example(self, picture: Pictures) -> Floats:
        """One picture that somebody is searching with, as one row. In a cluster it doesn't queue with the others."""

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """A vector for each text. No part of a text is dropped, however long it is."""


Encoders = Callable[[Model], Encoder]


class Temporal(Protocol):
    def locate(self, sought: Sought, pivots: Sequence[Pivot], taken: Sequence[Taken], limit: int) -> list[Located]:
        """Up to `limit` moments that don't overlap. Earlier pivots have the first choice."""


class Search(Protocol):
    def moments(self, request: SearchRequest, scope: Scope, picture: Pictures | None = None) -> Moments:
        """A picture to search with is already squashed for the encoder that serves."""

    def keyframes(self, request: KeyframeRequest, scope: Scope) -> Results[KeyframeHit]: ...

    def localize(self, request: LocalizeRequest, scope: Scope) -> Moment: ...

    def relevance(self, request: RelevanceRequest, scope: Scope) -> Relevance: ...
