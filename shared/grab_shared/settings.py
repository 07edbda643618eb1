"""Every setting. Each is read from the environment as GRAB_ and its name in capitals."""

from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ByteSize,
    Field,
    HttpUrl,
    IPvAnyNetwork,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from grab_shared.errors import GrabError
from grab_shared.models import MODELS
from grab_shared.vocabulary import Layer, Method, Rerank, Role


def _split(value: object) -> object:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _fit_for_a_header(key: SecretStr) -> SecretStr:
    text = key.get_secret_value().strip()
    if not (text and text.isascii() and text.isprintable()):
        raise ValueError("a key is printable ASCII")
    return SecretStr(text)


def _known_encoder(name: str) -> str:
    if name not in MODELS:
        raise ValueError(f"the encoders are {', '.join(MODELS)}")
    return name


def _with_pictures(layers: tuple[Layer, ...]) -> tuple[Layer, ...]:
    return tuple(layer for layer in Layer if layer == Layer.VISUAL or layer in layers)


def _postgres_url(url: SecretStr) -> SecretStr:
    text = url.get_secret_value().strip()
    if not text.startswith(("postgres://", "postgresql://")):
        raise ValueError("it must look like postgresql://user:password@host:5432/database")
    return SecretStr(text)


def _secret_http_url(url: SecretStr) -> SecretStr:
    try:
        return SecretStr(str(HttpUrl(url.get_secret_value().strip())))
    except ValidationError:
        raise ValueError("it must look like http://host:8080/v1") from None


def _root(root: str) -> str:
    if not root.startswith(("/", "s3://")) or root.rstrip("/") == "s3:":
        raise ValueError("a root is a whole path, or s3://bucket with or without a prefix")
    return root


class Grant(BaseModel, extra="forbid", frozen=True):
    """What a group of the identity provider's may do. An admin of "*" runs the installation."""

    role: Role
    library_ids: tuple[str, ...]


EncoderName = Annotated[str, AfterValidator(_known_encoder)]
Commas = BeforeValidator(_split)
Fraction = Annotated[float, Field(ge=0, le=1)]
Key = Annotated[SecretStr, AfterValidator(_fit_for_a_header)]
Place = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GRAB_", env_ignore_empty=True, frozen=True)

    data: Place = Field(default_factory=lambda: user_data_path("grab"))
    cache: Place = Field(default_factory=lambda: user_cache_path("grab"))
    admin_key: Key | None = None
    url: HttpUrl | None = None
    key: Key | None = None
    max_upload_size: ByteSize = ByteSize(100 * 10**9)
    proxy_cache_size: ByteSize = ByteSize(5 * 10**9)
    max_searches: PositiveInt = 24
    sweep_seconds: Annotated[float, Field(ge=300)] = 86_400  # with less, an upload under way might seem abandoned
    drain_seconds: PositiveInt = 30
    log_format: Literal["text", "json"] = "text"

    public_url: HttpUrl | None = None
    cors_origins: Annotated[tuple[str, ...], NoDecode, Commas] = ()
    requests_per_minute: PositiveInt = 6000
    restore_days: Annotated[float, Field(ge=0, le=36_500)] = 30
    webhook_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, Commas] = ()

    oidc_issuer: str | None = None  # as its tokens spell it, to the last slash
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_audience: str | None = None
    oidc_scopes: str = "openid profile email"
    oidc_groups_claim: str = "groups"
    oidc_groups: dict[str, Grant] = {}

    source_roots: Annotated[tuple[Annotated[str, AfterValidator(_root)], ...], NoDecode, Commas] = ()
    source_s3_url: HttpUrl | None = None
    source_s3_region: str = "us-east-1"
    source_s3_access_key: SecretStr | None = None
    source_s3_secret_key: SecretStr | None = None
    settle_seconds: NonNegativeFloat = 10

    answer_url: Annotated[SecretStr, AfterValidator(_secret_http_url)] | None = None  # it may hold a password
    answer_model: str | None = None
    answer_key: Key | None = None
    answer_timeout: PositiveFloat = 45

    # A cluster's servers. Whatever is not named here runs in this process.
    database_url: Annotated[SecretStr, AfterValidator(_postgres_url)] | None = None
    s3_url: HttpUrl | None = None
    s3_bucket: str = "grab"
    s3_region: str = "us-east-1"
    s3_access_key: SecretStr | None = None
    s3_secret_key: SecretStr | None = None
    redis_url: SecretStr | None = None
    triton_address: str | None = None
    search_url: HttpUrl | None = None
    temporal_url: HttpUrl | None = None
    internal_key: Key | None = None

    encoder: EncoderName | None = None  # unset, a library keeps the one that it has
    preload_encoders: Annotated[tuple[EncoderName, ...], NoDecode, Commas] = ()
    default_rerank: Rerank = Rerank.AUTO
    default_method: Method = Method.AUTO
    layers: Annotated[tuple[Layer, ...], NoDecode, Commas, AfterValidator(_with_pictures)] = tuple(Layer)
    speech_model: str | None = None  # unset, a library keeps the one that it has
    speech_weights: Place | None = None
    speech_language: str | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    encoder_weights: Place | None = None
    transnet_weights: Place | None = None
    decode_timeout: PositiveFloat = 120
    stretch_seconds: PositiveFloat = 300

    cut_threshold: Fraction = 0.3
    phash_similarity: Fraction = 0.8  # τ

    superglobal_candidates: PositiveInt = 400  # M
    superglobal_neighbours: PositiveInt = 9  # K
    superglobal_expansion: PositiveInt = 10

    abts_similarity_weight: Fraction = 0.7  # λs
    abts_stability_weight: Fraction = 0.3  # λt
    abts_windows: Annotated[tuple[PositiveFloat, ...], NoDecode, Commas] = (10, 15, 20)
    abts_neighbours: PositiveInt = 2

    @property
    def database_file(self) -> Path:
        return self.data / "grab.db"

    @property
    def key_file(self) -> Path:
        return self.data / "admin.key"

    def require(self, name: str) -> str:
        """A setting that has no default, as text."""
        value = getattr(self, name)
        if value is None:
            raise GrabError(f"GRAB_{name.upper()} must be set.")
        return value.get_secret_value().strip() if isinstance(value, SecretStr) else str(value)


def read_settings(data: Path | None = None) -> Settings:
    try:
        # A data folder that is named outright means this machine, whatever servers the environment names.
        return (
            Settings(data=data, url=None, database_url=None, s3_url=None, search_url=None, temporal_url=None)
            if data
            else Settings()
        )
    except SettingsError:
        raise GrabError("GRAB_OIDC_GROUPS is not valid JSON.") from None
    except ValidationError as error:
        faults = (f"GRAB_{str(fault['loc'][0]).upper()}: {fault['msg']}." for fault in error.errors())
        raise GrabError(" ".join(faults)) from None
