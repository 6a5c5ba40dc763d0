"""What a provider says about its models and the user's key. Asking costs nothing."""

import time
from contextlib import suppress
from difflib import get_close_matches
from typing import Any
from urllib.parse import urlsplit

from benchproof.llm.calls import Provider
from benchproof.llm.faults import refuses_key
from benchproof.llm.request import BROKEN_LINK, TimedRequest, never_connected

TIMEOUT_S = 15
TRIES = 4
# OpenRouter takes a user's preset in place of a model, or after one.
PRESET = "@preset/"


class Catalogue:
    def __init__(self, provider: Provider, key: str) -> None:
        self._provider, self._key = provider, key
        self._models: dict[str, Any] = {}
        self.reachable, self.key_refused = True, False
        if provider["check_models"]:
            with suppress(TypeError, KeyError):
                self._models = {str(model["id"]): model for model in self._get("/models")["data"]}
            # OpenRouter lists its models to anyone, whatever their key.
            has_prices = any(map(self.price, self._models))
            if key and self.reachable and (provider["dialect"] == "openrouter" or has_prices):
                self._get("/key")

    def objection(self, model_id: str, sends_images: bool) -> str | None:
        """Why this model cannot serve, where the provider can tell."""
        if not (model := self._find(model_id)) and self._lists_all and not model_id.startswith(PRESET):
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

    def ignored(self, model_id: str) -> list[str]:
        """The sampling settings that a router would drop without a word."""
        match self._find(model_id):
            case {"supported_parameters": list(taken)} if taken:
                return [name for name in ("temperature", "top_p") if name not in taken]
        return []

    @property
    def _lists_all(self) -> bool:
        """Azure lists its base models, while a call names one of the user's deployments."""
        address = urlsplit(self._provider["base_url"])
        is_azure = ".azure." in address.netloc or address.path.endswith("/openai/v1")
        is_azure |= any("lifecycle_status" in model for model in self._models.values())
        return bool(self._models) and not is_azure

    def _find(self, model_id: str) -> Any:
        model_id = model_id.partition(PRESET)[0]
        # Ollama adds ":latest" to a name and Gemini "models/"; OpenRouter takes suffixes for the route.
        route = model_id.partition(":")[0] if self._provider["dialect"] == "openrouter" else model_id
        names = (model_id, f"{model_id}:latest", f"models/{model_id}", route)
        return next((self._models[name] for name in names if name in self._models), None)

    def _get(self, path: str) -> Any:
        for attempt in range(TRIES):
            time.sleep(0.25 * attempt)
            with TimedRequest(self._provider, self._key, TIMEOUT_S) as request:
                try:
                    response = request.open(path)
                    self.reachable = True
                    self.key_refused |= refuses_key(response.status_code, response.text)
                    return response.json()
                except (*BROKEN_LINK, ValueError) as error:
                    was_heard = request.is_late or request.response is not None
                    self.reachable = was_heard and not never_connected(error)
            if self.reachable:
                return None
        return None
