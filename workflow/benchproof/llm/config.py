"""The servers that a study may call."""

from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from benchproof.core.config import Section
from benchproof.llm.backends import BACKENDS

BUILT_IN: dict[str, dict[str, Any]] = {
    "openrouter": {
        "base_url": "https://openrouter.ai/api/v1",
        "api_key_env": "OPENROUTER_API_KEY",
        "dialect": "openrouter",
        "max_concurrency": 64,
    },
    # `transformers serve` loads any model on demand, listed or not.
    "local": {"base_url": "http://127.0.0.1:8000/v1", "max_concurrency": 1, "check_models": False},
}


class ProviderEntry(Section):
    """Steps receive it as an `llm.calls.Provider`."""

    name: str = Field(pattern=r"^[\w.-]+$")
    base_url: str
    api_key_env: str | None = Field(None, pattern=r"^[A-Za-z_]\w*$")
    dialect: Literal["compatible", "openai", "openrouter"] = "compatible"
    max_concurrency: int = Field(16, ge=1, le=1024)
    timeout_s: float = Field(900, gt=0)
    retries: int = Field(8, ge=0, le=100)
    check_models: bool = True

    @model_validator(mode="before")
    @classmethod
    def _over_built_in(cls, entry: Any) -> Any:
        """An entry for a built-in provider need give only what it changes."""
        return BUILT_IN.get(str(entry.get("name")), {}) | entry if isinstance(entry, dict) else entry

    @field_validator("name")
    @classmethod
    def _not_reserved(cls, name: str) -> str:
        if name in BACKENDS:
            raise ValueError(f"{name} is built in and has no server; choose another name")
        return name

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in {"http", "https"} or not parts.hostname:
            raise ValueError("it must start with http:// or https://")
        if parts.username or parts.password or parts.query:
            raise ValueError("it must hold no key or query; name the key's variable in api_key_env")
        return url.rstrip("/")
