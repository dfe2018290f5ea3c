"""The character's stock lines, filled in."""

import random

from mindgate.character import Character
from mindgate.language.deeds import counted, in_past
from mindgate.language.lexicon import as_clause, as_sentence, content
from mindgate.language.naming import ME, to_pronoun
from mindgate.nodes.route.actions import action_named
from mindgate.turn import Command
from mindgate.wording import Line


def say(*lines: Line) -> str:
    said = (random.choice(line.templates).format(**line.slots) for line in lines)
    return " ".join(dict.fromkeys(said))


def how_it_ended(character: Character, command: Command, outcome: str, detail: str) -> str:
    """What the character remembers, and says, of a command that the game has reported on."""
    wording, deed = character.wording, _deed(character, command)
    lines = {"succeeded": wording.did, "failed": wording.could_not, "cancelled": wording.called_off}
    line = say(Line(lines[outcome], do=deed, did=in_past(deed)))
    if not content(detail):
        return line
    detail = to_pronoun(as_clause(detail.strip()), character.name, ME)
    return as_sentence(f"{line.rstrip('.!')}: {detail}")


def _deed(character: Character, command: Command) -> str:
    """What was to be done, as in "give you two loaves of bread"."""
    values = {argument.name: argument.value.replace("_", " ") for argument in command.args}
    action = action_named(character, command.name)
    # The character's file may have changed since the command was given.
    if not (action and action.deed and values.keys() == {a.name for a in action.arguments}):
        return " ".join([command.name.replace("_", " "), *values.values()])
    deed = action.deed
    for thing, given in zip(action.arguments, command.args, strict=True):
        values[thing.name] = thing.nouns.get(given.value, values[thing.name])
        for number in (a for a in action.arguments if a.type == "integer"):
            if (pair := f"{{{number.name}}} {{{thing.name}}}") in deed:
                values[thing.name] = counted(int(values[number.name]), values[thing.name])
                deed = deed.replace(pair, f"{{{thing.name}}}")
    return deed.format(**values)
