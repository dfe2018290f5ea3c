"""Answers questions about the things that are here: prices, extremes, stock and what suits."""

import re
from collections.abc import Sequence

from mindgate.language.lexicon import as_sentence, content, lemmas, stem, stems, terms, tokenize
from mindgate.language.parser import parse
from mindgate.nodes.brief import Brief
from mindgate.nodes.turn import Turn
from mindgate.text import sentences, spoken_list
from mindgate.turn import Property, Thing
from mindgate.wording import Line

# The labels of builtin/talk/wares.toml that ask for a property, and what games call it.
_PROPERTIES = {
    "price": stems("price cost value worth fee"),
    "attack": stems("attack damage power strength"),
    "duration": stems("duration time length days"),
    "reward": stems("reward pay payment bounty"),
    "level": stems("level difficulty rank tier"),
    "weight": stems("weight mass"),
}
# Comparing by one of these asks for the lowest figure.
_LOW_END = stems("cheap low little few small weak light short easy quick fast near affordable")
_FIGURE = re.compile(r"-?\d[\d,]*(?:\.\d+)?")
_LIKELY = 0.45
_MOST_TOLD, _MOST_LISTED = 3, 4
_LONGEST_DESCRIPTION = 28


def about_things(turn: Turn) -> Brief | None:
    """None when the message asks nothing about them."""
    if not turn.request.things:
        return None
    labeller, named = turn.resources.labellers.wares, turn.reading.things
    asked = turn.reading.questions or sentences(turn.text)[-1:]
    wants = [label for part in asked for label, p in labeller.chances(part).items() if p > _LIKELY]
    of_kind = _of_kind(" ".join(asked), turn.request.things)
    properties = _properties(" ".join(asked), wants, turn.request.things)
    is_lowest = _comparison(" ".join(asked))
    if properties and is_lowest is not None and (len(named) != 1 or of_kind):
        pool = named if len(named) > 1 else of_kind or turn.request.things
        return _extreme(turn, pool, properties[0], is_lowest)
    if properties and (subjects := named or of_kind or _under_discussion(turn, asked)):
        return _values(turn, subjects[:_MOST_TOLD], properties)
    if named and {"description", "suggestion", "stock"} & set(wants):
        return _described(turn, named[:2])
    if "suggestion" in wants:
        return _suggested(turn, of_kind or _of_kind(turn.text, turn.request.things))
    if "stock" in wants:
        return _listed(turn, of_kind or turn.request.things)
    return None


def _under_discussion(turn: Turn, asked: Sequence[str]) -> list[Thing]:
    """What "what's the price?" means. "How much is a room?" names something that isn't here."""
    has_own_subject = any(
        token.pos_ in ("NOUN", "PROPN")
        and token.dep_ in ("nsubj", "pobj")
        and token.head.norm_ != "in"
        and not any(stem(token.norm_) in words for words in _PROPERTIES.values())
        for part in asked
        for token in parse(part)
    )
    return [] if has_own_subject else turn.reading.things


def in_mind(turn: Turn) -> list[str]:
    """What to know of the thing under discussion, when the talk asks nothing exact."""
    return [f"{_the(t)}: {_description(turn, t)}" for t in turn.reading.things[:1] if t.description]


def _properties(asked: str, wants: Sequence[str], things: Sequence[Thing]) -> list[str]:
    """The names of the properties that are asked for, in so many words or by meaning."""
    meant = set(terms(asked)).union(*(_PROPERTIES.get(label, ()) for label in wants))
    if "stock" in wants or "suggestion" in wants:
        meant -= stems("type kind sort")
    names = dict.fromkeys(p.name for thing in things for p in thing.properties)
    return [name for name in names if not meant.isdisjoint(terms(name.replace("_", " ")))]


def _of_kind(text: str, things: Sequence[Thing]) -> list[Thing]:
    """The things that a general word picks out, such as "bows". Empty if it fits all or none."""
    said = set(terms(text))

    def fit(thing: Thing) -> int:
        sorts = [p.value for p in thing.properties if _figure(p) is None]
        return len(said.intersection(terms(" ".join([thing.kind, thing.name, *sorts]))))

    fits = [fit(thing) for thing in things]
    best = [thing for thing, found in zip(things, fits, strict=True) if found == max(fits)]
    return best if len(best) < len(things) else []


def _comparison(text: str) -> bool | None:
    """Whether "cheapest" or "most costly" asks for the low end. None when nothing is compared."""
    tokens = tokenize(text)
    for token, after in zip(tokens, [*tokens[1:], None], strict=True):
        base = lemmas(token.word).get("ADJ", token.word)
        if token.word in ("most", "more", "least", "less"):
            is_low = after is not None and stem(after.word) in _LOW_END
            if after is None or "ADJ" in lemmas(after.word) or "NOUN" in lemmas(after.word):
                return is_low != token.word.startswith("l")
        elif base != token.word:
            return stem(base) in _LOW_END
    return None


def _extreme(turn: Turn, pool: Sequence[Thing], name: str, is_lowest: bool) -> Brief | None:
    measured = [
        (figure, thing, p)
        for thing in pool
        for p in thing.properties
        if p.name == name and (figure := _figure(p)) is not None
    ]
    if not measured:
        return None
    _, thing, found = (min if is_lowest else max)(measured, key=lambda item: item[0])
    line = Line(turn.character.wording.thing_most, thing=_the(thing), name=name, value=found.value)
    return _telling([line], [thing.name, _key(found)])


def _values(turn: Turn, things: Sequence[Thing], names: Sequence[str]) -> Brief | None:
    wording = turn.character.wording
    found = [(thing, p) for thing in things for p in thing.properties if p.name in names]
    lines = [
        Line(wording.thing_property, thing=_the(thing), name=p.name, value=p.value)
        for thing, p in found
    ]
    return _telling(lines, [_key(p) for _, p in found]) if lines else None


def _described(turn: Turn, things: Sequence[Thing]) -> Brief | None:
    wording = turn.character.wording
    lines = [
        Line(wording.thing_described, thing=thing.name, description=_description(turn, thing))
        for thing in things
        if thing.description
    ]
    return _telling(lines, []) if lines else None


def _suggested(turn: Turn, of_kind: Sequence[Thing]) -> Brief | None:
    """The thing whose description is nearest to the need, within any sum that was named."""
    pool = [thing for thing in of_kind or turn.request.things if thing.description]
    sums = [float(found.replace(",", "")) for found in _FIGURE.findall(turn.text)]
    pool = [thing for thing in pool if not sums or _price(thing) <= max(sums)] or pool
    if not pool:
        return None
    texts = [f"{thing.name}. {thing.description}" for thing in pool]
    thing = pool[turn.resources.memory.nearest(turn.text, texts)]
    wording = turn.character.wording
    line = Line(wording.thing_suggested, thing=_the(thing), description=_description(turn, thing))
    return _telling([line], [thing.name])


def _listed(turn: Turn, things: Sequence[Thing]) -> Brief:
    for_sale = [thing for thing in things if thing.properties] or things
    names = list(dict.fromkeys(thing.name for thing in for_sale))
    shown = names[:_MOST_LISTED]
    listed = spoken_list([*shown, "more"] if names[_MOST_LISTED:] else shown)
    return _telling([Line(turn.character.wording.things_here, things=listed)], shown[:2])


def _telling(lines: list[Line], key_words: Sequence[str]) -> Brief:
    return Brief(purpose="answer", lines=lines, key_words=" ".join(key_words))


def _description(turn: Turn, thing: Thing) -> str:
    """All of a short one. Of a long one, its opening and the sentence nearest to the message."""
    first, *rest = sentences(thing.description)
    if rest and len(content(thing.description)) > _LONGEST_DESCRIPTION // 2:
        rest = [rest[turn.resources.memory.nearest(turn.text, rest)]]
    return as_sentence(" ".join([first, *rest]))


def _the(thing: Thing) -> str:
    is_somebody = thing.kind.lower() in ("person", "character", "npc") and thing.name[0].isupper()
    has_article = thing.name.lower().startswith(("the ", "a ", "an "))
    return thing.name if is_somebody or has_article else f"the {thing.name}"


def _price(thing: Thing) -> float:
    prices = (p for p in thing.properties if _PROPERTIES["price"].intersection(terms(p.name)))
    return next((_figure(p) or 0.0 for p in prices), 0.0)


def _figure(found: Property) -> float | None:
    match = _FIGURE.search(found.value)
    return float(match[0].replace(",", "")) if match else None


def _key(found: Property) -> str:
    return match[0] if (match := _FIGURE.search(found.value)) else found.value
