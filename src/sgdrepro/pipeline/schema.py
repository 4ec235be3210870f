"""The JSON Schema of a config file as users write it, generated from the models that validate it."""

from typing import Any

from sgdrepro.pipeline.config import Config

_EXPONENT = {"type": "string", "pattern": r"^[-+]?[0-9.]+[eE][-+]?[0-9]+$"}  # YAML 1.1 reads 1e6 as text


def config_schema() -> dict[str, Any]:
    schema = _as_written(Config.model_json_schema())
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "sgdrepro config"}


def _as_written(node: Any) -> Any:
    """A file is laid over the defaults, so it may leave out any key, `kind` included, and remove entries by `null`."""
    if isinstance(node, list):
        return [_as_written(item) for item in node]
    if not isinstance(node, dict):
        return node
    dropped = ("required", "discriminator", "title") if {"type", "oneOf", "anyOf"} & set(node) else ()
    node = {"anyOf" if key == "oneOf" else key: _as_written(item) for key, item in node.items() if key not in dropped}
    for pattern, entry in node.get("patternProperties", {}).items():
        node["patternProperties"][pattern] = {"anyOf": [entry, {"type": "null"}]}
    if node.get("type") in ("integer", "number"):
        return {key: node.pop(key) for key in ("description", "default") if key in node} | {"anyOf": [node, _EXPONENT]}
    return node
