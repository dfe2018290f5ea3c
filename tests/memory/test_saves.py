import base64
import json
import random
import zlib
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import pytest

from mindgate.errors import InvalidInputError, TooLargeError
from mindgate.memory.saves import BadSaveError, Save, Saves, holder_of
from mindgate.memory.turn_log import TurnLog, TurnRecord
from mindgate.scope import Scope
from mindgate.storage import Storage
from mindgate.storage.kinds import ASSETS


def whose(world_id, user_id="", **ids):
    return {"world_id": world_id, "user_id": user_id, **ids}


ADA, WORLD = whose("w", "ada"), whose("w")
SCOPES = {
    "ada": Scope("w", "user", "ada", "smith"),
    "ada with the bard": Scope("w", "user", "ada", "bard"),
    "bo": Scope("w", "user", "bo", "smith"),
    "a group called ada": Scope("w", "group", "ada", "smith"),
    "events": Scope("w", "world", "", ""),
    "lore": Scope("w", "lore", "", "smith"),
    "ada elsewhere": Scope("w2", "user", "ada", "smith"),
}
HELD = [
    (ADA, {"ada", "ada with the bard"}),
    (whose("w", "bo", group_id="ada"), {"a group called ada"}),
    (WORLD, set(SCOPES) - {"lore", "ada elsewhere"}),
]


@pytest.fixture
def storage(tmp_path, either_url):
    with Storage(tmp_path / "data", database_url=either_url) as opened:
        yield opened


@pytest.fixture
def saves(storage):
    return Saves(storage)


def tell_everyone(storage, key):
    for name, scope in SCOPES.items():
        storage.space(scope).put("facts", key, {"text": f"{name} 🐉"})


def who_knows(storage, key):
    return {
        name
        for name, scope in SCOPES.items()
        if storage.space(scope).get("facts", key) == {"text": f"{name} 🐉"}
    }


def packed(content):
    deflated = zlib.compress(
        content if isinstance(content, bytes) else json.dumps(content).encode()
    )
    data = f"{sha256(deflated).hexdigest()}.{base64.b64encode(deflated).decode()}"
    return Save(format_version=1, data=data)


def saved_space(kind="user", owner="ada", record=None):
    collections = {"facts": {"key": record or {}}}
    return {
        "kind": kind,
        "owner": owner,
        "character": "smith",
        "collections": collections,
        "queued": {},
    }


@pytest.mark.parametrize(("holder", "held"), HELD)
def test_loading_rewinds_the_holder_and_nobody_else(storage, saves, holder, held):
    saves.erase(**ADA)  # so that an owner's own generation is in play too
    tell_everyone(storage, "before")
    save = saves.export(**holder)
    for _ in range(2):
        tell_everyone(storage, "after")
        saves.load(save, **holder)
        assert who_knows(storage, "before") == set(SCOPES)
        assert who_knows(storage, "after") == set(SCOPES) - held


@pytest.mark.parametrize(("holder", "held"), HELD)
def test_erasing_reaches_the_holder_and_nobody_else(storage, saves, holder, held):
    empty = saves.export(**holder)
    tell_everyone(storage, "fact")
    with storage.space(SCOPES["ada"]).lock():  # as a node might
        saves.erase(**holder)
    assert who_knows(storage, "fact") == set(SCOPES) - held
    assert saves.export(**holder) == empty
    assert len(storage.store.search(())) == len(SCOPES) - len(held)


def test_only_restorable_work_that_was_pending_at_the_save_comes_back(storage, saves):
    space = storage.space(SCOPES["ada"])
    observations, jobs = storage.queue("observations", restorable=True), storage.queue("jobs")
    observations.add(space, "pending")
    jobs.add(space, "job")
    claim, save = observations.claim(600), saves.export(**ADA)
    observations.done(claim)
    observations.add(space, "later")

    saves.load(save, **ADA)
    saves.load(saves.export(**ADA), **ADA)
    assert (observations.pending(), jobs.pending()) == (1, 0)
    claim = observations.claim(600)
    assert (claim.key, claim.space) == ("pending", storage.space(SCOPES["ada"]))


@pytest.mark.parametrize("kind", ["user", "session"])
def test_a_save_moves_to_another_owner_world_and_folder(storage, saves, tmp_path, kind):
    ids = {"speaker": "ada", "session_id": "s"} if kind == "user" else {"session_id": "ada"}
    space = storage.space(Scope("w", kind, "ada", "smith"))
    TurnLog(space).append(turn := TurnRecord(prompt="ada", **ids))
    space.put("facts", "fact", {"sources": [turn.id]})
    save = saves.export(**whose("w", **{f"{kind}_id": "ada"}))

    with Storage(tmp_path / "other") as other:
        Saves(other).load(save, **whose("new game", **{f"{kind}_id": "cy"}))
        moved = other.space(Scope("new game", kind, "cy", "smith"))
        expected = turn.model_copy(update={"speaker" if kind == "user" else "session_id": "cy"})
        assert TurnLog(moved).recent(expected.session_id, 5) == [expected]
        assert moved.erase([turn.id]) == {turn.id, "fact"}


def test_a_save_taken_during_writes_is_one_instant(storage, saves):
    first, second = storage.space(SCOPES["ada"]), storage.space(SCOPES["ada with the bard"])

    def write():
        for number in range(60):
            for space in (first, second):
                space.put("counts", "n", {"n": number})

    first.put_many("padding", {str(number): {} for number in range(500)})
    for space in (first, second):
        space.put("counts", "n", {"n": 0})
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        taken = [saves.export(**ADA) for _ in range(5)]
        writing.result()
    for save in taken:
        saves.load(save, **ADA)
        ahead, behind = (storage.space(s.scope).get("counts", "n")["n"] for s in (first, second))
        assert ahead - behind in (0, 1)


def test_a_cut_or_altered_save_is_refused_and_changes_nothing(storage, saves):
    tell_everyone(storage, "before")
    data, chance = saves.export(**ADA).data, random.Random(0)
    tell_everyone(storage, "after")
    for place in chance.sample(range(len(data) - 4), 60):
        other = chance.choice([c for c in "Aa0+é" if c != data[place]])
        for damaged in (data[:place], data[:place] + other + data[place + 1 :]):
            with pytest.raises(BadSaveError, match="damaged"):
                saves.load(Save(format_version=1, data=damaged), **ADA)
    assert who_knows(storage, "after") == set(SCOPES)


@pytest.mark.parametrize(
    ("save", "cure"),
    [
        (Save(format_version=2, data="anything"), "Upgrade"),
        (packed({"of": "world", "spaces": []}), "world_id alone"),
        (packed(b"{"), "damaged"),
        (packed([]), "damaged"),
        (packed({"of": "user", "spaces": [saved_space("lore")]}), "damaged"),
        (packed({"of": "user", "spaces": [saved_space(), saved_space(owner="bo")]}), "damaged"),
        (packed({"of": "user", "spaces": [saved_space(record={"sources": [1]})]}), "damaged"),
        (
            packed(
                {
                    "of": "user",
                    "spaces": [saved_space(record={"a": json.loads("[" * 300 + "]" * 300)})],
                }
            ),
            "damaged",
        ),
    ],
)
def test_a_save_that_does_not_fit_is_refused_and_changes_nothing(storage, saves, save, cure):
    tell_everyone(storage, "fact")
    with pytest.raises(BadSaveError, match=cure):
        saves.load(save, **ADA)
    assert who_knows(storage, "fact") == set(SCOPES)


def test_the_documented_layout_loads(storage, saves):
    saves.load(packed({"of": "user", "spaces": [saved_space(record={"text": "hello"})]}), **ADA)
    assert storage.space(SCOPES["ada"]).all("facts") == {"key": {"text": "hello"}}


def test_the_size_limit_holds_both_ways(storage):
    saves = Saves(storage, max_unpacked_bytes=10_000)
    with pytest.raises(TooLargeError):
        saves.load(packed(b" " * 1_000_000), **ADA)
    storage.space(SCOPES["ada"]).put("facts", "long", {"text": "x" * 10_000})
    with pytest.raises(TooLargeError):
        saves.export(**ADA)


def test_assets_are_left_out_of_a_save_and_go_with_a_load(storage, saves):
    storage.space(SCOPES["ada"]).put(ASSETS, "mesh", {"data": "AAAA"})
    saves.load(saves.export(**ADA), **ADA)
    assert storage.store.search(()) == []


def test_no_ids_name_nobody():
    with pytest.raises(InvalidInputError, match="world_id alone"):
        holder_of()
