from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindgate.language import changes
from mindgate.language.dates import fix_dates
from mindgate.language.lexicon import terms
from mindgate.language.person import to_listener, to_named
from mindgate.language.questions import Question
from mindgate.language.references import resolve
from mindgate.language.statements import asides, questions, statements
from mindgate.language.syntax import is_question, names
from mindgate.text import words

WEDNESDAY = date(2027, 3, 10)
_WORDS = (
    "I my you it she his they is was not and but then from to the a Kit level 3 meant remember "
    "that ok so update what about tomorrow next week ago in 's , . ? ! : ; \" ' - さくら İ ß 🐉"
)
messages = st.one_of(
    st.lists(st.sampled_from(_WORDS.split()), max_size=14).map(" ".join), st.text(max_size=40)
)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Ivo is on art and Lu writes the story", ["Ivo is on art", "Lu writes the story"]),
        ("Ivo and Lu are on art", ["Ivo and Lu are on art"]),
        ("I like salt and pepper", ["I like salt and pepper"]),
        ("It rings when a door opens and the lamp is lit", None),
        ("First I wash it, then I dry it, and last I fold it.", None),
        ('The motto is "I came and I saw"', None),
        ("Ok, one more thing: my cat is grey btw", ["my cat is grey"]),
        ("Can you remember that my cat is grey?", ["my cat is grey"]),
        ("my cat is grey, what is yours like?", ["my cat is grey", "what is yours like?"]),
    ],
)
def test_statements(message, expected):
    assert statements(message) == (expected or [message])


@pytest.mark.parametrize(
    ("said", "heard"),
    [
        ("I am sure my map was mine", "You are sure your map was yours"),
        ("You owe me 5 gold", "I owe you 5 gold"),
        ("I gave you the key", "You gave me the key"),
        ("We found the mine under Henry I", "You found the mine under Henry I"),
        ('My song is "I Am Mine"', 'Your song is "I Am Mine"'),
        ("My game is Among Us", "Your game is Among Us"),
        ("To get in you need a key", "To get in you need a key"),
    ],
)
def test_turning_to_the_listener(said, heard):
    assert to_listener(said) == heard


def test_naming_the_speaker():
    assert (
        to_named("I usually fly and my cat can't", "Mira")
        == "Mira usually flies and Mira's cat can't"
    )
    assert to_named("I don't have it", "Mira") == "Mira doesn't have it"


@pytest.mark.parametrize(
    ("said", "fixed"),
    [
        ("It is tomorrow", "It is on Thursday 11 March 2027"),
        ("It is due by next Friday", "It is due by Friday 12 March 2027"),
        ("I left last Wednesday", "I left on Wednesday 3 March 2027"),
        ("I left two weeks ago", "I left on Wednesday 24 February 2027"),
        ("We ship in 10 months", "We ship in January 2028"),
        ("I fell last night", "I fell on the night of Tuesday 9 March 2027"),
        ("I like Edge of Tomorrow", None),
        ("It is the last night of the fair", None),
        ("I swim twice in a week", None),
    ],
)
def test_dates(said, fixed):
    assert fix_dates(said, WEDNESDAY) == (fixed or said)


@given(st.dates(date(2000, 1, 1), date(2100, 1, 1)), st.integers(1, 999))
def test_counted_days_land_on_the_calendar(today, days):
    then = today + timedelta(days)
    assert fix_dates(f"in {days} days", today) == f"on {then:%A} {then.day} {then:%B %Y}"


@given(messages)
def test_fixing_dates_twice_changes_nothing_more(message):
    fixed = fix_dates(message, WEDNESDAY)
    assert fix_dates(fixed, WEDNESDAY + timedelta(40)) == fixed


@given(messages)
def test_statements_add_no_words(message):
    for part in statements(message):
        assert set(words(part)) <= set(words(message))


@given(messages)
def test_turning_keeps_the_content(message):
    assert terms(to_listener(message)) == terms(message)


@given(messages, messages)
def test_any_text_can_be_parsed(message, earlier):
    question = Question(message)
    assert question.wanted
    assert set(question.persons) <= {"i", "you"}
    assert {question.looks_back, question.wants_several, is_question(message)} <= {True, False}
    assert questions(message)
    assert all(part in message for part in names(message))
    assert all(set(terms(part)) <= set(terms(message)) for part in asides(message))
    resolved, source = resolve(message, [earlier])
    assert source == 0 or resolved == message
    assert changes.corrected_value(message, bare=True) in message
    assert changes.without_old_value(message).old in message
    assert changes.plainly(message).old in message
