import pytest

from mindgate.language.references import resolve
from mindgate.language.statements import statements


@pytest.mark.parametrize(
    ("earlier", "said", "meant"),
    [
        (["Brom has a sister called Ana."], "She lives in Dunmore", "Ana lives in Dunmore"),
        (["brom has a sister called ana"], "shes a smith", "ana is a smith"),
        (["Brom has a sister called Ana."], "He is a thief", "Brom is a thief"),
        (["Mira met Brom."], "He hates Mira", "Brom hates Mira"),
        (["My fiancé is called Tobias."], "he's a paramedic", "Tobias is a paramedic"),
        (["My best friend is Juniper."], "Her shop is shut", "Juniper's shop is shut"),
        (["My sister's name is Ana."], "I miss her", "I miss Ana"),
        (["Brom lives in Dunmore."], "He's got a mill", "Brom has got a mill"),
        (["Brom is a smith.", "The well is dry."], "He is away", "Brom is away"),
        (["Hodge is the miller.", "Hodge owes Bram money."], "He drinks", "Hodge drinks"),
        (["Mira bought a sword in Dunmore."], "It is sharp", "the sword is sharp"),
        (["The key is in the toolbox."], "its made of brass", "the key is made of brass"),
        (["My horse is called Bramble."], "She is grey", "Bramble is grey"),
        (["Dunmore is a village."], "It has a mill", "Dunmore has a mill"),
        (["Ivo and Lu are on art."], "They're late", "Ivo and Lu are late"),
        (["The Old Mill is"], "It burned down", "the Old Mill burned down"),
    ],
)
def test_a_clear_pronoun_is_named(earlier, said, meant):
    resolved = resolve(said, earlier)
    assert (resolved.text, resolved.unclear) == (meant, ())
    assert resolved.source is not None


@pytest.mark.parametrize(
    ("earlier", "said", "unclear"),
    [
        ("Mira met Brom.", "He is a thief", ("Mira", "Brom")),
        ("mira met brom", "hes a thief", ("mira", "brom")),
        ("The miller hates Brom.", "He is rich", ("the miller", "Brom")),
        ("My aunt has a daughter.", "She is ill", ("my aunt", "the daughter")),
        ("I have a sword and a shield.", "It is broken", ("the sword", "the shield")),
    ],
)
def test_an_unclear_pronoun_is_left_and_reported(earlier, said, unclear):
    assert resolve(said, [earlier]) == (said, None, unclear)


@pytest.mark.parametrize(
    ("earlier", "said"),
    [
        ("Brom is a smith.", "My aunt lost her hat"),
        ("My sister is a smith.", "He is rich"),
        ("My name is Corin.", "He is rich"),
        ("I bought a sword.", "He was rude"),
        ("I bought a sword.", "It is hard to say"),
        ("I bought a sword.", "i dont like fishing its boring"),
        ("Brom is a smith.", 'My song is "He Came Back"'),
    ],
)
def test_a_pronoun_that_points_elsewhere_is_left(earlier, said):
    assert resolve(said, [earlier]) == (said, None, ())


@pytest.mark.parametrize(
    "message",
    [
        "name's Corin, i'm looking for my sister. she came through here",
        "name's corin im looking for my sister she came through here",
    ],
)
def test_a_pronoun_in_a_run_on_message(message):
    *earlier, last = statements(message)
    assert len(earlier) == 2
    assert resolve(last, earlier).text == "my sister came through here"
