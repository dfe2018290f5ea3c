"""Cuts a player's turns into conversations, which end with a goodbye or a long silence."""

from collections.abc import Iterable
from datetime import datetime

from mindgate.memory.turn_log import TurnRecord

Conversation = list[TurnRecord]

_LONG_IN_GAME_S = 6 * 3600


def has_ended(last: TurnRecord, now: datetime, game_time: float, gap_s: float) -> bool:
    return last.is_goodbye or _is_long_ago(last, now, game_time, gap_s)


def _is_long_ago(last: TurnRecord, now: datetime, game_time: float, gap_s: float) -> bool:
    in_game = game_time - last.game_time if game_time and last.game_time else 0
    return (now - last.at).total_seconds() >= gap_s or in_game >= _LONG_IN_GAME_S


def conversations(turns: Iterable[TurnRecord], player: str, gap_s: float) -> list[Conversation]:
    """In the order of their last turns. A scene that the player overheard is part of none."""
    found: list[Conversation] = []
    latest: dict[str, Conversation] = {}
    for turn in turns:
        if turn.speaker != player or turn.kind == "scene":
            continue
        talk = latest.get(turn.session_id)
        # A player who talks on after a goodbye hadn't left, or hadn't meant it as one.
        if not talk or turn.is_return or _is_long_ago(talk[-1], turn.at, turn.game_time, gap_s):
            found.append(talk := [])
            latest[turn.session_id] = talk
        talk.append(turn)
    return sorted(found, key=lambda talk: talk[-1].id)
