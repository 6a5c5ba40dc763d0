"""The servers that a study may call."""

from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from benchproof.core.config import Section
from benchproof.llm.backends import BACKENDS
from benchproof.llm.keys import is_variable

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

    name: str = Field(
        pattern=r"^[\w.-]+$",
        description="Before a model's colon. It is in every stored key, so keep it.",
    )
    base_url: str = Field(description="The server's address, up to but without `/chat/completions`.")
    api_key_env: str | None = Field(
        None, description="The name of the variable, in the environment or `.env`, that holds the key."
    )
    dialect: Literal["compatible", "openai", "openrouter"] = Field(
        "compatible", description="Whose field names the server takes for the token cap and the effort."
    )
    max_concurrency: int = Field(
        16, ge=1, le=1024, description="The most calls in flight, across all jobs that share the store."
    )
    timeout_s: float = Field(900, gt=0, description="Seconds allowed for one whole reply.")
    retries: int = Field(8, ge=0, le=100, description="Further tries of a call after a passing fault.")
    check_models: bool = Field(
        True, description="Look each model up in the server's list first. Turn it off for llama.cpp."
    )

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

    @field_validator("api_key_env")
    @classmethod
    def _not_the_key(cls, name: str | None) -> str | None:
        if name is not None and not is_variable(name):
            raise ValueError(
                "give the name of a variable, such as LAB_API_KEY, and never the key itself. "
                "Put the line LAB_API_KEY=<your key> in .env"
            )
        return name

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in {"http", "https"} or not parts.hostname:
            raise ValueError("it must start with http:// or https://")
        if parts.username or parts.password or parts.query:
            raise ValueError(
                "it must hold no key or query; name the key's variable in api_key_env, "
                "and for Azure use the address that ends in /openai/v1"
            )
        return url.rstrip("/")
