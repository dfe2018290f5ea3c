"""`serve --child`: reports progress to the game that launched it, and stops when it ends."""

import json
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock, Thread

from mindgate.errors import MindgateError


class Launcher:
    """Whoever started this process. This one, a person or a service manager, reads only the log."""

    folder_wait_s = 0.0
    """How long an earlier gateway may take to let go of the data folder."""

    def on_end(self, stop: Callable[[], None]) -> None:
        pass

    def loading(self, progress: float, message: str) -> None:
        pass

    def ready(self, url: str) -> None:
        pass


class Game(Launcher, logging.Handler):
    """Reads our standard output, and holds our standard input open for as long as it lives."""

    folder_wait_s = 50.0  # the last launch's may still be finishing a turn

    def __init__(self) -> None:
        logging.Handler.__init__(self, logging.INFO)
        # A copy, since on Windows a waiting read of standard input blocks loading libraries.
        self._input, self._output = os.dup(0), os.dup(1)
        with Path(os.devnull).open("rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)  # so that a stray print can't break a line
        self._progress = 0.0
        self._writing = Lock()

    def on_end(self, stop: Callable[[], None]) -> None:
        def watch() -> None:
            with suppress(OSError):
                while os.read(self._input, 4096):
                    pass
            stop()

        Thread(target=watch, name="mindgate-game", daemon=True).start()

    def loading(self, progress: float, message: str) -> None:
        self._progress = progress
        self._tell("loading", message)

    def ready(self, url: str) -> None:
        logging.getLogger("mindgate").removeHandler(self)
        self._progress = 1
        self._tell("ready", url=url)

    def failed(self, code: str, message: str) -> None:
        self._tell("failed", message, code=code)

    def emit(self, record: logging.LogRecord) -> None:
        # Warnings may come from work left over from the last run, and quote a player.
        if record.levelno == logging.INFO:
            self._tell("loading", record.getMessage())

    def _tell(self, state: str, message: str = "", url: str = "", code: str = "") -> None:
        line = {"state": state, "progress": self._progress, "message": message}
        line |= {"url": url, "code": code}
        with self._writing, suppress(OSError):  # the game may be gone
            os.write(self._output, f"{json.dumps(line)}\n".encode())


@contextmanager
def launched_by_a_game() -> Iterator[Game]:
    game = Game()
    logging.getLogger("mindgate").addHandler(game)
    try:
        yield game
    except MindgateError as error:
        game.failed(error.code, str(error))
        raise
