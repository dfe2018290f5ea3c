import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event
from unittest.mock import Mock

import pytest
from typer.testing import CliRunner

from mindgate.errors import ConfigError, StorageError
from mindgate.gateway.cli.main import app
from mindgate.gateway.operations import restore
from mindgate.nodes.classify.classifiers.lessons import Lesson, Lessons, SharedLessons
from mindgate.nodes.classify.classifiers.registry import Classifiers
from mindgate.scope import Scope
from mindgate.service_catalog.jobs import Job, save_job
from mindgate.service_catalog.media import File
from mindgate.storage import Storage, transfer
from mindgate.storage.backup import copy_folder, damaged_databases

ADA = Scope("default", "user", "ada", "default")
INN = {"user_id": "ada", "agent_id": "innkeeper"}
LESSON = Lesson(agent_id="gone", text="Fair winds!", act="chat", route="")


def run(*arguments, data_dir, url="", **options):
    arguments = [*map(str, arguments), "--data-dir", str(data_dir)]
    env = {"MINDGATE_DATABASE_URL": url}
    return CliRunner().invoke(app, arguments, env=env, catch_exceptions=False, **options)


def play(mind):
    """Leaves one of everything, and returns a check that a Mind holds it all."""
    storage, services = mind.resources.storage, mind.resources.services
    told = mind.turn("My banner is green.", "s", user_id="ada", request_id="r")
    mind.event("Wick put the key in the chest.", world_id="other.world")
    assert mind.turn("Give me something.", "s", **INN).status == "needs_input"
    space = storage.space(ADA)
    asset = services.assets.add(space, File("image/png", b"\0png" * 200_000), [told.turn_id])
    job = {"route": "r", "text": "", "session_id": "s", "sources": [], "state": "succeeded"}
    save_job(space, job := Job(id=services.new_job_id(space), **job))
    storage.queue("later").add(space, job.id, delay_s=3600)

    def check(mind):
        storage = mind.resources.storage
        assert "green" in mind.turn("What colour is my banner?", "new", user_id="ada").response
        assert "chest" in mind.turn("Where is the key?", world_id="other.world").response
        assert mind.turn("Bread.", "s", **INN).commands
        again = mind.turn("My banner is green.", "s", user_id="ada", request_id="r")
        assert again.turn_id == told.turn_id
        assert mind.jobs.asset(asset.id).data == b"\0png" * 200_000
        assert mind.jobs.get(job.id).state == "succeeded"
        assert (storage.queue("later").pending(), storage.queue("later").claim(60)) == (1, None)
        assert storage.space(ADA).erase([told.turn_id]) > {told.turn_id, asset.id}

    return check


def play_on(mind):
    mind.turn("My banner is purple now.", "s", user_id="ada")
    mind.turn("Never mind.", "s", **INN)
    mind.turn("Hello!", world_id="newer")


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_backup_and_restore_while_serving(mind, tmp_path):
    folder, check = mind.resources.settings.data_dir, play(mind)
    Lessons(folder).write([LESSON])
    run("backup", "backup", data_dir=folder)
    kept = files_of(tmp_path / "backup")
    play_on(mind)
    Lessons(folder).write([])

    assert run("restore", "backup", data_dir=folder, input="n\n").exit_code == 1
    assert "newer" in mind.resources.storage.worlds()
    run("restore", "backup", "--yes", data_dir=folder)

    assert mind.resources.storage.worlds() == ["default", "other.world"]
    assert not any(b"purple" in content for content in files_of(folder).values())
    assert Lessons(folder).read() == [LESSON]
    assert files_of(tmp_path / "backup") == kept
    check(mind)


def test_a_restore_that_the_gateway_has_begun_outlives_its_command(mind, monkeypatch, wait_until):
    folder, began, resume = mind.resources.settings.data_dir, Event(), Event()
    Lessons(folder).write([LESSON])
    run("backup", "backup", data_dir=folder)
    Lessons(folder).write([])
    mind.turn("Hello!", world_id="newer")

    def slow_transfer(*storages):
        began.set()
        resume.wait(180)
        transfer.transfer(*storages)

    def press_ctrl_c(*_):
        began.wait(180)
        raise KeyboardInterrupt

    monkeypatch.setattr(restore, "transfer", slow_transfer)
    monkeypatch.setattr(restore, "_see_through", press_ctrl_c)
    for said in ("goes on without this command", "being restored already"):
        with pytest.raises(StorageError, match=said):
            run("restore", "backup", "--yes", data_dir=folder)
    resume.set()
    wait_until(lambda: not (folder / "backups" / "incoming").exists())
    assert (mind.resources.storage.worlds(), Lessons(folder).read()) == ([], [LESSON])


def test_a_restore_copies_no_checkpoint_over_an_erasure(mind, tmp_path, monkeypatch):
    told = mind.turn("My vault code is zq4471.", "s", user_id="ada")
    copy = transfer._copy_checkpoints

    def overtaken(source, target, moved):
        assert told.turn_id in target.space(ADA).erase([told.turn_id])
        return copy(source, target, moved)

    monkeypatch.setattr(transfer, "_copy_checkpoints", overtaken)
    with Storage(tmp_path / "target") as target:
        transfer.transfer(mind.resources.storage, target)
    assert not any(b"zq4471" in content for content in files_of(tmp_path / "target").values())


def test_work_that_ends_or_begins_during_a_copy_stays_queued(monkeypatch):
    with Storage("source") as source, Storage("target") as target:
        space, queue, snapshot = source.space(ADA), source.queue("work"), source.snapshot
        queue.add(space, "ends")

        def overtaken(holder):
            queue.add(space, "begins")
            copies = snapshot(holder)
            queue.remove(space, "ends")
            return copies

        monkeypatch.setattr(source, "snapshot", overtaken)
        transfer.transfer(source, target)
        assert all(target.queue("work").has(target.space(ADA), key) for key in ("ends", "begins"))


def test_a_full_temporary_disk_is_not_blamed_on_the_backup(monkeypatch):
    Storage("data").close()
    run("backup", "backup", data_dir="data")
    full = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    monkeypatch.setattr(shutil, "copyfile", Mock(side_effect=full))
    with pytest.raises(StorageError, match=r"no room for a temporary copy.*TMPDIR"):
        run("restore", "backup", "--yes", data_dir="data")


def test_restore_mends_a_stopped_and_damaged_folder(mind, make_mind):
    folder, check = mind.resources.settings.data_dir, play(mind)
    mind.close()
    run("backup", "backup", data_dir=folder)
    (folder / "store.sqlite").write_bytes(b"not a database" * 1000)
    with pytest.raises(StorageError, match=r"store\.sqlite.*damaged"):
        run("backup", "second", data_dir=folder)

    run("restore", "backup", "--yes", data_dir=folder)
    check(make_mind(data_dir=folder))


def _cut_short(backup):
    (backup / "store.sqlite").write_bytes((backup / "store.sqlite").read_bytes()[:5000])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (_cut_short, "damaged"),
        (lambda backup: (backup / "coordination.sqlite").unlink(), "missing"),
        (lambda backup: (backup / "format_version").write_text("99"), "format 99"),
        (shutil.rmtree, "isn't a backup"),
    ],
)
def test_a_bad_backup_is_refused_and_changes_nothing(tmp_path, spoil, cause):
    with Storage(folder := tmp_path / "data") as storage:
        storage.space(ADA).put("notes", "n", {})
    run("backup", "backup", data_dir=folder)
    spoil(tmp_path / "backup")
    before = files_of(folder)
    with pytest.raises((StorageError, ConfigError), match=cause):
        run("restore", "backup", "--yes", data_dir=folder)
    assert files_of(folder) == before


def test_backup_overwrites_nothing_and_needs_data(tmp_path):
    with pytest.raises(ConfigError, match="holds no mindgate data"):
        run("backup", "backup", data_dir="mistyped")
    Storage("data").close()
    run("backup", "backup", data_dir="data")
    with pytest.raises(StorageError, match="exists already"):
        run("backup", "backup", data_dir="data")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["backup", "data"]


def test_a_copy_made_during_writes_is_of_one_instant(tmp_path, wait_until):
    stop = Event()
    with Storage(tmp_path / "data") as storage, ThreadPoolExecutor(1) as pool:
        space = storage.space(ADA)

        def write():
            for number in count():
                space.put("notes", f"{number:09d}", {"text": "x" * 2000})
                if stop.wait(0.001):
                    return

        writing = pool.submit(write)
        try:
            for copy in range(5):
                wait_until(lambda copy=copy: space.get("notes", f"{copy * 10:09d}"))
                copy_folder(tmp_path / "data", tmp_path / str(copy))
        finally:
            stop.set()
        writing.result()
    for copy in range(5):
        assert damaged_databases(tmp_path / str(copy)) == []
        with Storage(tmp_path / str(copy)) as storage:
            space = storage.space(ADA)
            known, held = space.changes("notes")[1], list(space.all("notes"))
        assert held in (known, known[:-1])  # the ledger is one step ahead during a write
        assert len(held) > copy * 10


def test_move_takes_everything_to_an_empty_database(mind, make_mind, database_url):
    folder, check = mind.resources.settings.data_dir, play(mind)
    Lessons(folder).write([LESSON])
    with pytest.raises(StorageError, match="Another mindgate is using"):
        run("move", data_dir=folder, url=database_url)
    mind.close()
    with pytest.raises(ConfigError, match="database_url"):
        run("move", data_dir=folder)

    said = run("move", data_dir=folder, url=database_url).stdout
    assert all(line in said for line in (" 2 turns", " 2 facts", " 1 jobs", " 1 taught examples"))
    with pytest.raises(ConfigError, match="holds data already"):
        run("move", data_dir=folder, url=database_url)
    replica = make_mind(database_url=database_url)
    assert SharedLessons(replica.resources.storage).read() == [LESSON]
    check(replica)


def test_a_database_is_backed_up_and_restored_while_serving(make_mind, database_url, tmp_path):
    mind = make_mind(database_url=database_url)
    check, lessons = play(mind), SharedLessons(mind.resources.storage)
    lessons.write([LESSON])
    run("backup", "backup", data_dir="unused", url=database_url)
    play_on(mind)
    lessons.write([])

    run("restore", "backup", "--yes", data_dir="unused", url=database_url)
    assert mind.resources.storage.worlds() == ["default", "other.world"]
    assert lessons.read() == [LESSON]
    check(mind)
    check(make_mind(data_dir=tmp_path / "backup"))


def test_replicas_share_taught_examples(make_mind, database_url, monkeypatch, wait_until):
    monkeypatch.setattr(Classifiers, "_warm_up", lambda *_: None)  # fitting takes seconds
    one, other = (make_mind(database_url=database_url).resources.classifiers for _ in range(2))
    untaught = other.catalog("default")
    one.teach("default", "Conjure me a wobbly jig.", "coding_support")
    wait_until(lambda: other.catalog("default") == one.catalog("default") != untaught)
