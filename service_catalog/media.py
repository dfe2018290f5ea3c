"""Files on their way to and from a back end."""

import base64
import binascii
import mimetypes
import re
import struct
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Self

BINARY = "application/octet-stream"
GLB = "model/gltf-binary"
WAV = "audio/wav"

PASSIVE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".webp": "image/webp",
    ".gif": "image/gif",
    ".wav": WAV,
    ".mp3": "audio/mpeg",
    ".flac": "audio/flac",
    ".ogg": "audio/ogg",
    ".opus": "audio/ogg",
    ".mp4": "video/mp4",
    ".webm": "video/webm",
    ".glb": GLB,
    ".gltf": "model/gltf+json",
    ".obj": "model/obj",
    ".stl": "model/stl",
    ".fbx": "model/x-fbx",
    ".bvh": "model/x-bvh",
    ".json": "application/json",
    ".txt": "text/plain",
}
"""The types that a browser never runs, by their file name's ending."""

_MEDIA_TYPE = re.compile(r"[a-z]{1,20}/[a-z0-9][a-z0-9.+_-]{0,100}")
_ALIASES = {"audio/x-wav": WAV, "audio/wave": WAV, "audio/mp3": "audio/mpeg"}
_SIGNATURES = {
    rb"\x89PNG": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"RIFF....WEBP": "image/webp",
    rb"RIFF....WAVE": WAV,
    rb"glTF": GLB,
}


@dataclass(frozen=True)
class File:
    media_type: str
    data: bytes

    @classmethod
    def of(cls, data: bytes, declared: str = "", name: str = "") -> Self:
        """A file typed by its first bytes, or else by its name, or else as declared."""
        signed = (kind for start, kind in _SIGNATURES.items() if re.match(start, data, re.DOTALL))
        named = PASSIVE_TYPES.get(PurePosixPath(name).suffix.lower())
        media_type = next(signed, named or plain_media_type(declared) or BINARY)
        return cls(media_type, _with_true_lengths(data) if media_type == WAV else data)

    @property
    def extension(self) -> str:
        known = (ending for ending, kind in PASSIVE_TYPES.items() if kind == self.media_type)
        return next(known, mimetypes.guess_extension(self.media_type) or ".bin")

    def encoded(self) -> str:
        return base64.b64encode(self.data).decode()


def family(media_type: str) -> str:
    return media_type.partition("/")[0]


def plain_media_type(declared: str) -> str:
    """The type without its parameters, or "" when it is no media type."""
    media_type = declared.partition(";")[0].strip().lower()
    return _ALIASES.get(media_type, media_type) if _MEDIA_TYPE.fullmatch(media_type) else ""


def decode(text: str) -> bytes | None:
    """The bytes of base64 text, which may be wrapped or unpadded. None when it isn't base64."""
    packed = "".join(text.split())
    try:
        return base64.b64decode(packed + "=" * (-len(packed) % 4), validate=True)
    except (binascii.Error, ValueError):
        return None


def _with_true_lengths(wav: bytes) -> bytes:
    """Mend the header of a streamed WAV, which was written before its lengths were known."""
    start = 12
    while wav.startswith(b"RIFF") and start + 8 <= len(wav):
        name, length = struct.unpack_from("<4sI", wav, start)
        start += 8
        if name == b"data" and not 0 < length <= len(wav) - start:
            mended = bytearray(wav)
            struct.pack_into("<I", mended, 4, len(wav) - 8)
            struct.pack_into("<I", mended, start - 4, len(wav) - start)
            return bytes(mended)
        start += length + length % 2
    return wav
