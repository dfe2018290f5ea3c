"""Files that services made or were given. They live in their owner's space, and go with it."""

import base64
from collections.abc import Sequence

from mindgate.errors import NotFoundError
from mindgate.service_catalog.locator import Locator
from mindgate.service_catalog.media import File
from mindgate.storage import Space
from mindgate.storage.kinds import ASSETS
from mindgate.turn import Asset

"""The collection, which saved games leave out for its size."""

_PIECE_BYTES = 512 * 1024  # each is one write, so that a large mesh holds up no turn


class Assets:
    def __init__(self, locator: Locator) -> None:
        self._locator = locator

    def add(self, space: Space, file: File, sources: Sequence[str]) -> Asset:
        """Store a file, to be erased with any of its sources."""
        asset_id = self._locator.new_id(space)
        starts = range(0, len(file.data), _PIECE_BYTES)
        record = {"media_type": file.media_type, "pieces": len(starts), "sources": list(sources)}
        space.put(ASSETS, asset_id, record)
        for key, start in zip(_piece_keys(asset_id, len(starts)), starts, strict=True):
            data = base64.b64encode(file.data[start : start + _PIECE_BYTES]).decode()
            space.put(ASSETS, key, {"data": data, "sources": [asset_id]})
        return _asset(asset_id, file.media_type)

    def find(self, space: Space, asset_id: str) -> Asset | None:
        """An asset of this space, and of no other."""
        record = space.get(ASSETS, asset_id)
        return _asset(asset_id, record["media_type"]) if record and "pieces" in record else None

    def read(self, space: Space | None, asset_id: str) -> File:
        if space and (record := space.get(ASSETS, asset_id)):
            found = (space.get(ASSETS, key) for key in _piece_keys(asset_id, record["pieces"]))
            pieces = [base64.b64decode(piece["data"]) for piece in found if piece]
            if len(pieces) == record["pieces"]:
                return File(record["media_type"], b"".join(pieces))
        raise NotFoundError(
            "There is no such asset: it has expired or been forgotten, or the id is wrong. Use a "
            "URL from a turn's or a job's `assets`."
        )

    def delete(self, space: Space, asset_id: str) -> None:
        if record := space.get(ASSETS, asset_id):
            space.delete(ASSETS, *_piece_keys(asset_id, record["pieces"]), asset_id)


def _asset(asset_id: str, media_type: str) -> Asset:
    return Asset(id=asset_id, url=f"/v1/assets/{asset_id}", media_type=media_type)


def _piece_keys(asset_id: str, count: int) -> list[str]:
    return [f"{asset_id}-{number}" for number in range(count)]
