"""A profile is a set of defaults for the same graph. Anything that the user sets outranks it."""

from typing import Any

PROFILES: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {
        "guard": {"categories": []},
        "memory": {"extraction": "every_turn"},
        "nodes": {
            "classify": {"strategy": "generative", "follow_context": False},
            "memory_read": {"strategy": "paper"},
            "memory_write": {"strategy": "paper"},
        },
    },
}
