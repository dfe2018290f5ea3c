"""What a character knows. Other folders use only these names."""

from mindgate.memory.fact import Fact, Kind, refs
from mindgate.memory.memory import Memory
from mindgate.memory.read.answer import Answer
from mindgate.memory.saves import BadSaveError, Save, Saves, holder_of
from mindgate.memory.turn_log import TurnLog, TurnRecord
from mindgate.memory.world.event import MAX_EVENT_CHARACTERS, EventPage, EventReport
from mindgate.memory.write.editor import Edit, Entry, FactEditor, Page
from mindgate.memory.write.forgetting import Target
from mindgate.memory.write.writer import Telling

__all__ = [
    "MAX_EVENT_CHARACTERS",
    "Answer",
    "BadSaveError",
    "Edit",
    "Entry",
    "EventPage",
    "EventReport",
    "Fact",
    "FactEditor",
    "Kind",
    "Memory",
    "Page",
    "Save",
    "Saves",
    "Target",
    "Telling",
    "TurnLog",
    "TurnRecord",
    "holder_of",
    "refs",
]
