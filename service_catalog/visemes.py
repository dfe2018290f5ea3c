"""Turns a voice's phonemes into the fifteen mouth shapes that lip-sync rigs share."""

from collections.abc import Iterable

from mindgate.turn import Viseme

# In the International Phonetic Alphabet, as eSpeak writes it. Piper starts with ^ and ends with $.
_PHONEMES = {
    "sil": "^$.,;:!?",
    "pp": "pbmɱɓʙ",
    "ff": "fvɸβʋ",
    "th": "θð",
    "dd": "tdɾʈɖɗ",
    "kk": "kgɡŋxɣqɢχcɟçʔ",
    "ch": "ʃʒʧʤɕʑʂʐʝ",
    "ss": "szʦ",
    "nn": "nlɫɲɳɭʎɬ",
    "rr": "rɹɻʁʀɚɝɜ",
    "aa": "aɑæʌɐɶ",
    "e": "eɛəɘ",
    "ih": "iɪjɨᵻ",
    "oh": "oɔɒøœɵɤ",
    "ou": "uʊwyʏʉɯɥʍ",
}
_SHAPES = {phoneme: name for name, phonemes in _PHONEMES.items() for phoneme in phonemes}
_LEADING_IN = "ˈˌh"


def visemes(phonemes: Iterable[tuple[str, int]]) -> list[Viseme]:
    """From each phoneme and its start in milliseconds.

    A stress mark or an "h" takes the shape of what follows. Any other phoneme without a shape,
    such as a length mark or the gap between words, holds the one before.
    """
    shapes: list[Viseme] = []
    early: int | None = None
    for phoneme, start in phonemes:
        if phoneme in _LEADING_IN:
            early = start if early is None else early
        elif name := _SHAPES.get(phoneme):
            if not shapes or shapes[-1].name != name:
                shapes.append(Viseme(name=name, ms=start if early is None else early))
            early = None
    return shapes
