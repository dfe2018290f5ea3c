"""Logging to a pipe that nobody may be reading. A full one would stall every request."""

import logging
import os
import stat
from contextlib import suppress
from queue import Full, Queue
from threading import Event, Thread
from typing import TextIO

_LINES_HELD = 10_000
_FLUSH_S = 1.0


def handler_for(stream: TextIO) -> logging.Handler:
    with suppress(OSError, ValueError):  # a stream in memory has no number
        if stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode):
            return _PipeHandler(stream.fileno())
    return logging.StreamHandler(stream)


class _PipeHandler(logging.Handler):
    """Writes on a thread of its own, and drops what that can't keep up with."""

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
