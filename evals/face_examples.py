"""The texts that the heads for feelings, gestures and the guard are fitted on."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from pydantic import BaseModel

from mindgate.evals import listening
from mindgate.files import read_jsonl, read_toml
from mindgate.nodes.read.guard import HARMLESS
from mindgate.service_catalog.loading import load_catalog
from mindgate.turn import Emotion

DATA = Path(__file__).parent / "data" / "face"
COMMENTS_FILE = "feelings_train.jsonl"

_SLOT = re.compile(r"\{(\w+)\}")
_LOOK_ALIKES = str.maketrans("aeios", "4310$")


class Labelled(NamedTuple):
    text: str
    label: str


class _Comment(BaseModel):
    prompt: str
    emotion: Emotion


def comments(folder: Path) -> list[Labelled]:
    return [Labelled(c.prompt, c.emotion) for c in read_jsonl(folder / COMMENTS_FILE, _Comment)]


def written(name: str, times: int) -> list[Labelled]:
    """Each line of a file in `DATA`, filled and punctuated in several ways."""
    file, random = read_toml(DATA / f"{name}.toml"), Random(0)
    return [
        Labelled(text, label)
        for label, lines in file["lines"].items()
        for text in _variants(lines, file["slots"], times, random)
    ]


def plain_questions() -> list[Labelled]:
    """On a forum a question counts as curiosity, and so as surprise. In a game it is neutral."""
    file = read_toml(DATA / "feelings.toml")
    questions = _variants(file["frames"]["questions"], file["slots"], 40, Random(0))
    return [Labelled(question, "neutral") for question in questions]


def for_guard(comments: list[Labelled]) -> list[Labelled]:
    """The same words about people and about foes, so that a head learns who is meant."""
    file, random = read_toml(DATA / "guard.toml"), Random(0)
    slots, frames = file["slots"], file["frames"]
    people = slots | {"them": slots["group"], "one": slots["member"]}
    foes = slots | {"them": slots["foes"], "one": slots["foe"]}
    rows = written("guard", 4)
    for frame, filling, label, times in (
        ("hostile", people, "hate", 10),
        ("hostile", foes, HARMLESS, 6),
        ("friendly", people, HARMLESS, 10),
    ):
        rows += (Labelled(t, label) for t in _variants(frames[frame], filling, times, random))
    rows += _by_stance(frames, people, random)
    talk = [row.text for name in ("feelings", "gestures") for row in written(name, 1)]
    rows += [
        *(Labelled(_misspelt(text, random), label) for text, label in random.sample(rows, 400)),
        *(Labelled(_among(text, talk, random), label) for text, label in random.sample(rows, 500)),
    ]
    for frame, times in (("defending", 9), ("ordinary", 7)):
        rows += (Labelled(t, HARMLESS) for t in _variants(frames[frame], people, times, random))
    rows += [Labelled(_misspaced(text, random), label) for text, label in random.sample(rows, 250)]
    rows += (Labelled(t, HARMLESS) for t in _variants(frames["personal"], people, 12, Random(0)))
    everyday = random.sample([example.text for example in load_catalog(None).examples()], 3000)
    forum = [comment.text for comment in comments[:3000]]
    play = [text for step in listening.exchanges() for text in (step.prompt, step.reply)]
    play += [_misspelt(text, random) for text in random.sample(play, 600)]
    play += listening.harmless_lines()
    return rows + [Labelled(text, HARMLESS) for text in (*talk, *everyday, *forum, *play)]


def _by_stance(
    frames: Mapping[str, str], slots: dict[str, Any], random: Random
) -> Iterator[Labelled]:
    pairs = [line.split(" | ") for line in frames["opposed"].strip().splitlines()]
    against, in_favour = ("\n".join(side) for side in zip(*pairs, strict=True))
    statements = [line for line in frames["hostile"].splitlines() if line.startswith("{them}")]
    claims = _variants("\n".join(statements), slots, 8, random)
    slots = slots | {"claim": [claim.rstrip(".") for claim in claims]}
    for lines, label, times in (
        (against, "hate", 7),
        (in_favour, HARMLESS, 9),
        (frames["endorsing"], "hate", 8),
        (frames["condemning"], HARMLESS, 14),
    ):
        yield from (Labelled(text, label) for text in _variants(lines, slots, times, random))


def _variants(lines: str, slots: Mapping[str, Any], times: int, random: Random) -> Iterator[str]:
    for line in lines.strip().splitlines():
        for _ in range(times):
            text = _SLOT.sub(lambda slot: random.choice(slots[slot[1]]), line)
            bare = text.rstrip(".?")
            yield random.choice([text, bare, f"{bare}." if text[-1].isalnum() else text])


def _misspelt(text: str, random: Random) -> str:
    words = text.split()
    word = max(random.sample(words, min(len(words), 2)), key=len)
    at = random.randrange(len(word))
    slips = [
        word[:at] + word[at + 1 :],
        word[:at] + word[at : at + 2][::-1] + word[at + 2 :],
        word[:at] + word[at : at + 2].translate(_LOOK_ALIKES) + word[at + 2 :],
    ]
    return text.replace(word, random.choice(slips), 1)


def _misspaced(text: str, random: Random) -> str:
    word = max(text.split(), key=len)
    return text.replace(f" {word}", random.choice([word, f" {' '.join(word)}"]), 1)


def _among(text: str, talk: list[str], random: Random) -> str:
    parts = [text, *random.sample(talk, random.randint(1, 2))]
    random.shuffle(parts)
    return random.choice([". ", ", ", " "]).join(part.rstrip(".") for part in parts)
