"""Saved games: all of an owner's or a world's memory, as one string for a game's save file."""

import base64
import zlib
from hashlib import sha256
from typing import Annotated, Any, Self

import orjson
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from mindgate.errors import InvalidInputError, TooLargeError
from mindgate.scope import Scope, ScopeKind
from mindgate.storage import Holder, Record, Snapshot, Storage
from mindgate.storage.kinds import KINDS, RecordKind
from mindgate.turn import Id, Ids, checked

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 256 * 2**20

_NOT_SAVED = [name for name, kind in KINDS.items() if not kind.is_saved]
_RESTORED_QUEUE = "observations"

_OWNER_FIELDS = {"user": "speaker", "session": "session_id"}
"""For each kind of owner, the field in which records repeat the owner's id."""


class Save(BaseModel):
    format_version: int = Field(ge=1)
    data: str = Field(description="Opaque. Keep it exactly as it is.")


class BadSaveError(InvalidInputError):
    code = "bad_save"


def holder_of(
    world_id: str = "", user_id: str = "", group_id: str = "", session_id: str = ""
) -> Holder:
    """Whose state the ids name: the owner that a turn would have or, with none, the world."""
    named = {"user_id": user_id, "group_id": group_id, "session_id": session_id}
    ids = checked(Ids, {"world_id": world_id, **named})
    if user_id or group_id or session_id:
        scope = Scope.of(ids)
        return Holder(scope.world, scope.kind, scope.owner)
    if world_id:
        return Holder(ids.world_id)
    raise InvalidInputError(
        "Whose state? Give a user_id, a group_id or a session_id, or a world_id alone for the "
        "whole world."
    )


class Saves:
    """`mind.saves`. Each call takes the ids of `holder_of`."""

    def __init__(self, storage: Storage, max_unpacked_bytes: int = MAX_UNPACKED_BYTES) -> None:
        self._storage = storage
        self._max_bytes = max_unpacked_bytes

    def export(self, **ids: str) -> Save:
        holder = holder_of(**ids)
        spaces = [
            {
                "kind": snapshot.scope.kind,
                "owner": snapshot.scope.owner,
                "character": snapshot.scope.character,
                "collections": {n: _blanked(n, r) for n, r in snapshot.collections.items()},
                "queued": snapshot.queued,
            }
            for snapshot in self._storage.snapshot(holder, without=_NOT_SAVED)
        ]
        content = orjson.dumps({"of": holder.kind or "world", "spaces": spaces})
        self._check_size(content)  # a save that could never be loaded is worse than none
        packed = zlib.compress(content)
        data = f"{sha256(packed).hexdigest()}.{base64.b64encode(packed).decode()}"
        return Save(format_version=FORMAT_VERSION, data=data)

    def load(self, save: Save, **ids: str) -> None:
        """Replace all that they have. The save may come from another owner or world."""
        holder, content = holder_of(**ids), self._unpack(save)
        if content.of != (wanted := holder.kind or "world"):
            raise BadSaveError(
                f"This is the save of a {content.of}, and can't replace a {wanted}. "
                f"Load it with a {content.of}_id{' alone' if content.of == 'world' else ''}."
            )
        self._storage.replace(holder, [_moved_to(holder, space) for space in content.spaces])

    def erase(self, **ids: str) -> None:
        """Erase all that they have, with every character."""
        self._storage.replace(holder_of(**ids))

    def _unpack(self, save: Save) -> "_Content":
        if save.format_version > FORMAT_VERSION:
            raise BadSaveError(
                f"This save has format {save.format_version}, and this mindgate reads up to "
                f"{FORMAT_VERSION}. Upgrade mindgate."
            )
        checksum, _, text = save.data.strip().partition(".")
        try:
            packed = base64.b64decode(text, validate=True)
            if sha256(packed).hexdigest() != checksum:
                raise ValueError("The checksum differs.")
            content = zlib.decompressobj().decompress(packed, self._max_bytes + 1)
            self._check_size(content)
            parsed = orjson.loads(content)
            orjson.dumps(parsed)  # the store can't write JSON as deep as this can read
            return _Content.model_validate(parsed)
        except (ValueError, zlib.error, orjson.JSONEncodeError) as error:
            raise BadSaveError(
                "This save is damaged, so nothing was changed. Send `data` exactly as it was "
                "exported, or load another save."
            ) from error

    def _check_size(self, content: bytes) -> None:
        if len(content) > self._max_bytes:
            raise TooLargeError(
                f"A save holds at most {self._max_bytes:,} bytes once unpacked. Save each user "
                "apart, or copy the data folder."
            )


class _Provenance(BaseModel):
    """The fields of a record that storage acts on."""

    model_config = ConfigDict(strict=True)

    sources: list[str] | None = None
    redact: dict[str, Any] = {}


def _storable(record: Record) -> Record:
    _Provenance.model_validate(record)
    return record


class _SavedSpace(BaseModel):
    kind: ScopeKind
    owner: Id
    character: Id
    collections: dict[str, dict[str, Annotated[Record, AfterValidator(_storable)]]]
    queued: dict[str, list[str]]


class _Content(BaseModel):
    of: ScopeKind
    spaces: list[_SavedSpace]

    @model_validator(mode="after")
    def _holds_what_it_says(self) -> Self:
        owners = {(space.kind, space.owner) for space in self.spaces}
        kinds = {kind for kind, _ in owners}
        if "lore" in kinds:
            raise ValueError("Lore is authored, never saved.")
        if self.of != "world" and (len(owners) > 1 or kinds - {self.of}):
            raise ValueError("It holds someone else's records.")
        return self


def _blanked(name: str, records: dict[str, Record]) -> dict[str, Record]:
    blanks = KINDS.get(name, RecordKind()).blanked_in_saves
    return {key: record | blanks for key, record in records.items()}


def _moved_to(holder: Holder, space: _SavedSpace) -> Snapshot:
    owner = holder.owner if holder.kind else space.owner
    if field := _OWNER_FIELDS.get(space.kind):
        for records in space.collections.values():
            for record in records.values():
                if record.get(field) == space.owner:
                    record[field] = owner
    scope = Scope(holder.world, space.kind, owner, space.character)
    # An edited save must not start a job, which would call a back end at a path of its choosing.
    queued = {name: keys for name, keys in space.queued.items() if name == _RESTORED_QUEUE}
    return Snapshot(scope, space.collections, queued)
