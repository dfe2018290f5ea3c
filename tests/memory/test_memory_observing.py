REMARK = "My brother Anton drives a tram in Lisbon, isn't that funny?"


def test_a_fact_said_in_passing_is_found_at_once(make_mind, player_of):
    player = player_of(make_mind(memory={"extraction": "off"}))
    player.overhear(REMARK)
    assert "tram" in player.later("What does my brother drive?")
    [remark] = player.entries()
    assert (remark.text, remark.origin) == ("My brother Anton drives a tram in Lisbon.", "remark")
    player.mind.memories.erase(remark.id, **player.fields)
    assert "don't know" in player.later("What does my brother drive?")


def test_a_fact_beside_a_request_is_stored(player):
    reply = player.say("Our game is called Saltmarsh. Generate a mossy stone texture for it.")
    assert reply.action == "route"
    assert "Saltmarsh" in player.later("What is our game called?")


def test_a_correction_retires_a_remark(player):
    player.overhear("My brother lives in Lisbon, isn't that lovely?")
    player.say("Actually my brother lives in Porto now.")
    assert player.facts() == ["My brother lives in Porto now."]
    assert "Lisbon" not in player.later("Where does my brother live?")
