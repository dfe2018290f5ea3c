"""The gateway's log: text or JSON lines on standard error, with no player's words unless asked.

Any exception or library message may quote its input. So the formatter, which every line passes,
writes only text that is known to be free of it, and says where the rest came from.
"""

import json
import logging
import os
import re
import stat
import sys
import threading
import traceback
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from queue import Full, Queue
from threading import Event, Thread
from typing import Any, TextIO

from mindgate.errors import ConfigError, StorageError
from mindgate.settings import Settings
from mindgate.settings.logs import LogsSettings

request_id: ContextVar[str] = ContextVar("request_id", default="")

WORDLESS_ERRORS = (ConfigError, StorageError)
"""Their text is about files and settings."""
_WORDLESS_LOGGERS = ("mindgate.", "uvicorn.error.", "huggingface_hub.", "psycopg.pool.")
_WARNING_SOURCE = re.compile(r".*?:\d+: \w+")
_BARE_VALUE = re.compile(r"[\w./:{}-]+", re.ASCII)
_LINES_HELD = 10_000
_FLUSH_S = 1.0


def configure_logs(settings: Settings) -> None:
    """For a serving process."""
    handler = _handler_for(sys.stderr)
    handler.setFormatter(_Formatter(settings.logs))
    level = logging.getLevelNamesMapping()[settings.logs.level.upper()]
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    logging.getLogger("mindgate").setLevel(level)
    # These two would otherwise print straight to standard error.
    logging.captureWarnings(True)
    threading.excepthook = lambda crash: logging.getLogger(__name__).error(
        "A thread failed", exc_info=crash.exc_value
    )


class _Formatter(logging.Formatter):
    """A record's `fields`, given through `extra`, become keys of the line."""

    def __init__(self, settings: LogsSettings) -> None:
        super().__init__()
        self._settings = settings

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        level, message = record.levelname.lower(), self._message(record)
        given = {"request_id": request_id.get(), **getattr(record, "fields", {})}
        fields = {
            key: self._describe(value) if isinstance(value, BaseException) else value
            for key, value in given.items()
            if value != ""
        }
        error = record.exc_info[1] if record.exc_info else None
        trace = {"traceback": self._traceback(error)} if error else {}
        if self._settings.format == "json":
            head = {"time": time, "level": level, "logger": record.name, "message": message}
            return json.dumps(head | fields | trace)
        pairs = [f"{key}={_quoted(value)}" for key, value in fields.items()]
        # Only an entry's first line starts at the margin, so no text can pass for another entry.
        entry = "\n".join([" ".join([time, level, message, *pairs]), *trace.values()])
        return "\n  ".join(entry.splitlines())

    def _message(self, record: logging.LogRecord) -> str:
        if self._settings.player_words:
            return record.getMessage()
        if record.name == "py.warnings" and (source := _WARNING_SOURCE.match(record.getMessage())):
            return source[0]
        if not f"{record.name}.".startswith(_WORDLESS_LOGGERS):
            place = f"{record.name} ({record.filename}:{record.lineno})"
            return f"A message from {place}. `logs.player_words` shows it."
        if not (record.args and isinstance(record.args, tuple)):
            return record.getMessage()
        return str(record.msg) % tuple(
            self._describe(value) if isinstance(value, BaseException) else value
            for value in record.args
        )

    def _describe(self, error: BaseException) -> str:
        return ", from ".join(self._name(link) for link in _chain(error))

    def _name(self, error: BaseException) -> str:
        if self._settings.player_words or isinstance(error, WORDLESS_ERRORS):
            text = str(error)
        else:
            text = (error.strerror or "") if isinstance(error, OSError) else ""
        return f"{type(error).__name__}: {text}" if text else type(error).__name__

    def _traceback(self, error: BaseException) -> str:
        """The first cause comes first, as Python prints it."""
        return "\n".join(
            "".join(traceback.format_tb(link.__traceback__)) + self._name(link)
            for link in reversed(_chain(error))
        )


def _chain(error: BaseException) -> list[BaseException]:
    """An error and those behind it."""
    chain = [error]
    for link in chain:
        cause = link.__cause__ or (None if link.__suppress_context__ else link.__context__)
        members = link.exceptions if isinstance(link, BaseExceptionGroup) else ()
        chain += [e for e in (*members, cause) if e is not None and e not in chain]
    return chain


def _quoted(value: Any) -> str:
    text = str(value)
    return text if _BARE_VALUE.fullmatch(text) else json.dumps(text, ensure_ascii=False)


def _handler_for(stream: TextIO) -> logging.Handler:
    with suppress(OSError, ValueError):  # a stream in memory has no number
        if stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode):
            return _PipeHandler(stream.fileno())
    return logging.StreamHandler(stream)


class _PipeHandler(logging.Handler):
    """Writes on its own thread and drops any excess: a full pipe would stall every request."""

    def __init__(self, pipe: int) -> None:
        super().__init__()
        self._pipe = pipe
        self._waiting: Queue[bytes | Event] = Queue(_LINES_HELD)
        Thread(target=self._write, name="mindgate-log", daemon=True).start()

    def emit(self, record: logging.LogRecord) -> None:
        try:
            line = f"{self.format(record)}\n".encode(errors="backslashreplace")
        except Exception:  # as logging's own handlers do
            self.handleError(record)
        else:
            self._offer(line)

    def flush(self) -> None:
        self._offer(written := Event())
        written.wait(_FLUSH_S)

    def _offer(self, item: bytes | Event) -> None:
        with suppress(Full):
            self._waiting.put_nowait(item)

    def _write(self) -> None:
        while True:
            item = self._waiting.get()
            if isinstance(item, Event):
                item.set()
                continue
            with suppress(OSError):  # the reader has gone
                while item:
                    item = item[os.write(self._pipe, item) :]
