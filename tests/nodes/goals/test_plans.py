from collections import Counter
from random import Random

from mindgate.nodes.goals.search import MOST_STEPS, Step, shortest


def steps(reply):
    return [" ".join([c.name, *(argument.value for argument in c.args)]) for c in reply.commands]


def test_an_order_gets_the_steps_that_it_needs_and_flags_wait_for_success(game):
    game.set("at.tower")
    reply = game.say("open the gate")
    assert steps(reply) == ["fetch_key", "go_to gate", "unlock gate"]
    assert len({command.id for command in reply.commands}) == 3
    assert game.flags == ["at.tower"]
    game.succeed(*reply.commands)
    assert game.flags == ["at.gate", "gate.open", "has.key"]
    game.set(clears=["gate.open"])
    game.succeed(reply.commands[-1])  # a repeated report changes nothing
    assert game.flags == ["at.gate", "has.key"]
    assert steps(game.say("open the gate")) == ["unlock gate"]


def test_a_later_order_counts_on_an_earlier_one(game):
    reply = game.say("Fetch the key, then go to the tower, then unlock the gate.")
    assert steps(reply) == ["fetch_key", "go_to tower", "go_to gate", "unlock gate"]


def test_a_goal_plans_once_and_waits_for_the_game(game):
    game.set("dawn", "has.key")
    reply = game.idle()
    assert (reply.goal, reply.response) == ("open_at_dawn", "Time to open up.")
    assert (reply.action, steps(reply)) == ("route", ["go_to gate", "unlock gate"])
    for command in reply.commands:
        assert game.idle().commands == []
        game.succeed(command)
    assert game.idle().goal == ""


def test_it_keeps_to_allowed_actions_and_asks_before_a_grave_step(game):
    allowed = {"restrict_actions": True, "allowed_actions": ["borrow_key", "go_to", "unlock"]}
    asked = game.say("open the gate", **allowed)
    assert (asked.response, asked.commands) == ("Shall I borrow the spare?", [])
    assert steps(game.say("yes", **allowed)) == ["borrow_key", "go_to gate", "unlock gate"]
    blocked = game.say("open the gate", **allowed | {"allowed_actions": ["go_to", "unlock"]})
    assert (blocked.response, blocked.commands) == ("I can't do that yet. I'd need the key.", [])


def test_after_a_failure_it_plans_around_it_and_then_says_what_is_in_the_way(game):
    game.set("dawn")
    fetch, *_ = game.idle().commands
    game.mind.command_result(fetch.id, "failed", "the hook is empty")
    asked = game.idle()
    assert (
        asked.response == "I couldn't fetch the key: the hook is empty. Shall I borrow the spare?"
    )
    game.set("watch")
    assert game.idle().response == ""  # it doesn't talk over its own question
    game.set(clears=["watch"])
    second = game.say("yes, do")
    assert (second.goal, steps(second)[0]) == ("open_at_dawn", "borrow_key")
    game.mind.command_result(second.commands[0].id, "failed", "the captain is away")
    stuck = game.idle()
    assert stuck.response == "I couldn't borrow the spare: the captain is away."
    assert (stuck.commands, stuck.status) == ([], "unavailable")
    assert game.idle().response == ""
    game.set("has.key")
    assert steps(game.idle()) == ["go_to gate", "unlock gate"]


def test_a_players_order_is_planned_again_without_what_has_been_done(game):
    game.set("at.gate")
    fetch, _ = game.say("open the gate").commands
    game.mind.command_result(fetch.id, "failed")
    game.set("has.key")
    assert steps(game.idle()) == ["unlock gate"]
    assert game.idle().response == ""


def test_a_no_or_a_cancelled_plan_is_not_pressed(game):
    game.set("dawn")
    allowed = {"restrict_actions": True, "allowed_actions": ["borrow_key", "go_to", "unlock"]}
    assert game.idle(**allowed).response == "Time to open up. Shall I borrow the spare?"
    assert game.say("no", **allowed).commands == []
    assert game.idle(**allowed).response == ""
    bo = game.beside(user_id="bo")
    game.mind.command_result(bo.idle().commands[0].id, "cancelled")
    assert bo.idle().response == ""


def test_an_obstacle_is_named_once_and_does_not_use_the_goal_up(game):
    game.set("dusk")
    assert game.idle().response == "The lamp is dry, and I have no oil."
    game.set("rain")
    assert game.idle().response == ""
    game.set("has.oil")
    reply = game.idle()
    assert (reply.response, steps(reply)) == ("Let there be light.", ["light_lamp"])


FLAGS = "abcdef"


def successors(steps, flags):
    return {(flags - step.takes) | step.gives for step in steps if step.needs <= flags}


def fewest_steps(steps, flags, wanted):
    """Takes every step from every state, for longer than any way that visits no state twice."""
    states = {flags}
    for length in range(2 ** len(FLAGS)):
        if any(wanted <= state for state in states):
            return length
        states = set().union(*(successors(steps, state) for state in states))
    return None


def test_plans_are_valid_and_shortest_against_brute_force():
    random, lengths = Random(1), Counter()

    def some(least, most):
        return frozenset(random.sample(FLAGS, random.randint(least, most)))

    for _ in range(1000):
        known = [Step(str(n), (), some(0, 2), some(1, 2), some(0, 2)) for n in range(8)]
        flags, wanted = some(0, 2), some(1, 4)
        plan = shortest(known, flags, wanted)
        length = None if plan is None else len(plan)
        assert length == fewest_steps(known, flags, wanted)
        for step in plan or []:
            assert step in known
            (flags,) = successors([step], flags)
        assert plan is None or wanted <= flags
        lengths[length] += 1
    assert all(lengths[length] > 10 for length in (None, 0, 1, 2, 3, 4, 5))


def test_search_is_bounded_in_length_and_in_breadth():
    def chain(length):
        links = [Step("a", (), frozenset({f"{n}"}), frozenset({f"{n + 1}"})) for n in range(length)]
        return shortest(links, frozenset("0"), frozenset({str(length)}))

    assert (len(chain(MOST_STEPS)), chain(MOST_STEPS + 1)) == (MOST_STEPS, None)
    switches = [Step("a", gives=frozenset({str(n)})) for n in range(50)]
    assert shortest(switches, frozenset(), frozenset(map(str, range(50)))) is None
