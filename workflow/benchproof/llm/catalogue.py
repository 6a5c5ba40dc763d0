"""What a provider says about its models and the user's key. Asking costs nothing."""

import time
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

import requests

from benchproof.llm.calls import Provider
from benchproof.llm.chat import send

TIMEOUT_S = 15
TRIES = 4


class Catalogue:
    def __init__(self, provider: Provider, key: str) -> None:
        self._provider, self._key = provider, key
        self._models: dict[str, Any] = {}
        self.reachable, self.key_refused = True, False
        if provider["check_models"]:
            with suppress(TypeError, KeyError):
                self._models = {str(model["id"]): model for model in self._get("/models")["data"]}
            # OpenRouter lists its models to anyone, whatever their key.
            if key and self.reachable and (provider["dialect"] == "openrouter" or self._has_prices):
                self._get("/key")

    def objection(self, model_id: str, sends_images: bool) -> str | None:
        """Why this model cannot serve, where the provider can tell."""
        if not (model := self._find(model_id)) and self._models:
            near = "".join(f" Did you mean {name}?" for name in get_close_matches(model_id, self._models, 1))
            return (
                f"{self._provider['name']} lists no model {model_id}.{near} "
                "(For a server that takes ids it does not list, set the provider's check_models to false.)"
            )
        match model:
            case {"architecture": {"input_modalities": list(kinds)}} if sends_images and "image" not in kinds:
                return f"{model_id} takes no images, so it cannot judge or describe pictures."
        return None

    def price(self, model_id: str) -> dict[str, float] | None:
        """US dollars per million tokens."""
        with suppress(TypeError, KeyError, ValueError):
            listed = self._find(model_id)["pricing"]
            price = {"input": float(listed["prompt"]) * 1e6, "output": float(listed["completion"]) * 1e6}
            if min(price.values()) >= 0:  # A router with no price of its own lists -1.
                return price
        return None

    @property
    def _has_prices(self) -> bool:
        return any(map(self.price, self._models))

    def _find(self, model_id: str) -> Any:
        # Ollama adds ":latest" to a name; OpenRouter takes suffixes that only choose the route.
        route = model_id.partition(":")[0] if self._provider["dialect"] == "openrouter" else model_id
        names = (model_id, f"{model_id}:latest", route)
        return next((self._models[name] for name in names if name in self._models), None)

    def _get(self, path: str) -> Any:
        for attempt in range(TRIES):
            time.sleep(0.25 * attempt)
            try:
                response = send(self._provider, self._key, path, TIMEOUT_S)
            except requests.ConnectionError:
                self.reachable = False
                continue
            except requests.RequestException:
                return None
            self.reachable = True
            self.key_refused |= response.status_code == 401
            with suppress(ValueError):
                return response.json()
            return None
        return None
