"""How a file speaks of its character: as "you", as "I", or by name."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

from mindgate.language.closed_classes import FIRST_PERSON, SECOND_PERSON
from mindgate.language.lexicon import as_sentence, tokenize
from mindgate.language.naming import ME, YOU, to_pronoun
from mindgate.language.person import to_own
from mindgate.language.syntax import names


@dataclass(frozen=True)
class Voice:
    name: str = ""
    you_is_the_player: bool = False

    @classmethod
    def of(cls, text: str, name: str) -> Self:
        """Where "I" or the name prevails, "you" is whoever listens."""
        counts = Counter(token.bare for token in tokenize(text))
        own = sum(counts[word] for word in FIRST_PERSON | _words(name))
        return cls(name, own > sum(counts[word] for word in SECOND_PERSON))

    def own(self, sentence: str) -> str:
        """To Ann Marsh, "Ann keeps bees" is "I keep bees". "My name is Ann" stays as it is."""
        sentence = sentence if self.you_is_the_player else to_own(sentence)
        own, said = _words(self.name), _words(sentence)
        for name in names(sentence) if said & own and not said & FIRST_PERSON else ():
            # "The Marsh farm" is no person.
            if _words(name) <= own and f"the {name}".lower() not in sentence.lower():
                sentence = to_pronoun(sentence, name, ME)
        if "player" in said:
            sentence = to_pronoun(sentence, "the player", YOU).replace("I and you", "You and I")
        return as_sentence(sentence)


def _words(text: str) -> set[str]:
    return {token.bare for token in tokenize(text)} - {"the", "of"}
