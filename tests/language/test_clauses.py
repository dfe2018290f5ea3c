import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindgate.language import pipeline
from mindgate.language.clauses import clauses
from mindgate.language.parser import LONGEST_TEXT, parse

_LINES = Path(__file__).with_name("typed.txt").read_text("utf-8").splitlines()
TYPED = dict(line.split(" => ") for line in _LINES if not line.startswith("#"))
_WORDS = "i im you it its ur was dont and then if who the open gate Kit 's please , . ? \" \n さ 🐉"


def _labels(text, expected):
    labels = []
    for at, clause in enumerate(clauses(text)):
        label = clause.mood[0] + "!" * clause.is_negated
        label += f" {clause.verb.lemma_.lower()}" if clause.verb else ""
        if ":" in "".join(expected.split("; ")[at : at + 1]):
            label += ": " + ", ".join(thing.text for thing in clause.objects)
        labels.append(label)
    return "; ".join(labels)


def test_nearly_all_typed_sentences_are_read_rightly():
    wrong = [text for text, expected in TYPED.items() if _labels(text, expected) != expected]
    assert len(wrong) <= len(TYPED) // 16, wrong


def test_a_run_on_is_cut_where_it_was_typed():
    text = "name's corin  im looking for my sister she came through here"
    found = clauses(text)
    assert [text[c.start : c.end] for c in found] == [
        "name's corin",
        "im looking for my sister",
        "she came through here",
    ]
    assert [c.subject.text for c in found] == ["name", "i", "she"]


def test_the_object_is_the_verbs_own():
    bring, attack = clauses("bring me the coil of rope and attack the goblin with the axe")
    assert (bring.mood, bring.recipient.text) == ("imperative", "me")
    assert [thing.text for thing in bring.objects] == ["the coil of rope"]
    assert [thing.text for thing in attack.objects] == ["the goblin"]
    assert [(word, thing.text) for word, thing in attack.prepositions] == [("with", "the axe")]


def test_a_question_needs_no_mark_or_capital():
    (clause,) = clauses("was edmund in the library at 11")
    assert (clause.mood, clause.subject.text) == ("question", "edmund")
    assert [t.norm_ for t in parse("whats ur cheapest bow")][:3] == ["what", "'s", "your"]


def test_a_wish_holds_its_order():
    inner = clauses("i want you to release the prisoner")[0].complement
    assert (inner.verb.lemma_, inner.objects[0].text) == ("release", "the prisoner")


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("if you see him tell him i left", [(True, True), (False, False)]),
        ("if i were king i would free him", [(True, True), (False, True)]),
        ("i cant pay because i was robbed", [(False, False), (True, False)]),
        ("imagine i owned a castle", [(False, True)]),
    ],
)
def test_subordinate_and_supposed(text, flags):
    assert [(c.is_subordinate, c.is_supposed) for c in clauses(text)] == flags


@given(st.lists(st.sampled_from(_WORDS.split(" ")), max_size=10).map(" ".join) | st.text())
def test_any_text_keeps_its_offsets(text):
    assert parse(text).text == text
    found = clauses(text)
    assert all(clause.text == text[clause.start : clause.end] for clause in found)
    assert all(one.end <= other.start for one, other in pairwise(found))


def test_a_very_long_or_broken_text_is_bounded():
    assert len(parse("la " * 100_000).text) == LONGEST_TEXT
    assert parse("open \ud800 it").text == "open \ufffd it"


def test_threads_read_alike():
    texts = [f"bring {count} ales and open the gate" for count in range(2, 26)]
    with ThreadPoolExecutor(6) as pool:
        found = [clause[0].objects[0].text for clause in pool.map(clauses, texts)]
    assert found == [f"{count} ales" for count in range(2, 26)]


def test_words_once_seen_are_not_kept_for_ever(monkeypatch):
    parse("the zzyzxian ferry is late")
    pipeline._pipeline().vocab.strings.add("zzyzxian")
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "_MOST_STRINGS", 0)
        assert "zzyzxian" not in pipeline._pipeline().vocab.strings
    assert clauses("lower the drawbridge")[0].mood == "imperative"


def test_help_imports_no_parser():
    script = "import sys, mindgate.gateway.cli.main; sys.exit('spacy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
