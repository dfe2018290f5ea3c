"""However lore is written, a secret is locked, or else its line is named."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindgate.errors import ConfigError
from mindgate.memory.lore_files import Passage, read_passages, without_markers

OPEN, TUNNEL, WORD = "The inn is old.", "The tunnel is behind the barrel.", "The word is marigold."
SECRETS = f"{TUNNEL}\n\n{WORD}"
BULLETS = f"- {TUNNEL}\n- {WORD}"
ROWS = f"{OPEN},\n{TUNNEL},trusted\n{WORD},trusted\n"


@pytest.fixture
def read(tmp_path):
    def read(text, suffix="md"):
        (path := tmp_path / f"lore.{suffix}").write_text(text, "utf-8")
        return list(read_passages(path))

    return read


def rich_text(*paragraphs):
    return r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\f0 " + "\\par\n".join(paragraphs) + "}"


HONOURED = [
    *(
        ("md", f"{OPEN}\n\n{section}\n\n{SECRETS}")
        for section in [
            "## Cellar [tags: trusted]",
            "## Cellar\n[tags: trusted]",
            "## Cellar\n\n[Tags: trusted]",
            "Cellar [tags: trusted]\n------",
            "Cellar\n======\n[tag: trusted]",
            "Cellar\n[tags: trusted]\n======",
            "##Cellar [tags: trusted]",
            "#Cellar [secret: trusted]",
            "**Cellar** [tags: trusted]",
            "**Cellar: [tags: trusted]**",
            "__Cellar__\n*[tags: trusted]*",
            r"## Cellar \[tags: trusted\]",
            '## Cellar [[tags: "trusted"]]',
            "## Cellar [tags: trusted]\n\n**Below**",
            "## Cellar\n[tags: trusted]\n\n### Below",
        ]
    ),
    ("md", f"{OPEN}\n## Cellar\n[tags: trusted]\n{SECRETS}"),
    ("md", f"{OPEN[:-1]}\n**What I tell nobody** [tags: trusted]\n{SECRETS}"),
    ("md", f"{OPEN}\n**Cellar** [tags: trusted]\n{SECRETS}"),
    ("md", f"{OPEN}\n## Cellar [tags: trusted]\n{TUNNEL}\n---\n{WORD}"),
    ("md", f"{OPEN}\n\n[tags: trusted]\n{BULLETS}"),
    ("md", f"{OPEN}\n\n[tags: trusted]\n\n1. {TUNNEL}\n2. {WORD}"),
    ("md", f"{OPEN}\n\nWhat I hide: [tags: trusted]\n\n{BULLETS}"),
    ("md", f"{OPEN}\n\n[tags: trusted]\n- {TUNNEL}\n* {WORD}"),
    ("csv", f"lore,text,tags\nx,{OPEN}\nx,{TUNNEL},trusted\nx,{WORD},trusted"),
    ("md", f"- {OPEN}\n- {TUNNEL} [tags: trusted]\n  - {WORD}"),
    ("md", f"{OPEN}\n\n{TUNNEL} [tags:\ntrusted]\n{WORD}"),
    ("md", f"{OPEN}\n\n> {TUNNEL}\n> {WORD}\n> [tags: trusted]"),
    ("md", f"{OPEN}\n\n[tags: trusted]\n| fact |\n|---|\n| {TUNNEL} |\n| {WORD} |"),
    ("md", f"Fact|Unlock\n-|-\n{OPEN}|-\n{TUNNEL}|trusted\n{WORD} [tags: trusted]|"),
    ("md", f"[tags: trusted]\n{SECRETS}\n# Inn\n{OPEN}"),
    ("txt", f"{OPEN[:-1]}\n{TUNNEL[:-1]} [tags: trusted]\n{WORD[:-1]} [tags: trusted]"),
    ("txt", f"{OPEN}\n\n[tags: trusted]\n•\t{TUNNEL}\n•\t{WORD}"),
    ("txt", f"text,tags\n{ROWS}"),
    ("txt", f"My lore\nText,Tags\n{ROWS}".replace(",", "\t")),
    ("rtf", rich_text(OPEN, rf"\b {TUNNEL}\b0  [tags: trusted]", f"[tags: trusted] {WORD}")),
    *(
        ("csv", f"{header}\n{ROWS}")
        for header in [
            "Lore,\ntext,tags",
            "Lore\nby Ada\n\nfact,secret",
            "text,Tags (optional)",
            "Lore,\nText (required),unlock",
            "text,Unlocked by",
        ]
    ),
    ("csv", f"Lore\ntext;tags\n{ROWS.replace(',', ';')}"),
    ("csv", f"text,tags,secret\n{OPEN},no\n{TUNNEL},trusted\n{WORD},,trusted"),
    ("csv", f"topic,text\n,{OPEN}\nCellar [tags: trusted],{TUNNEL}\n,{WORD} [tags: trusted]"),
]


@pytest.mark.parametrize(("suffix", "text"), HONOURED)
def test_a_marker_locks_what_it_is_for_and_no_more(suffix, text, read, caplog):
    passages = read(text, suffix)
    assert [passage.text.rstrip(".") for passage in passages if not passage.lock] == [OPEN[:-1]]
    locked = " ".join(passage.text for passage in passages if passage.tags == ["trusted"])
    assert TUNNEL[:-1] in locked
    assert WORD[:-1] in locked
    assert "trusted" not in locked
    assert not caplog.text


@pytest.mark.parametrize(
    "slip",
    [
        *(
            f"{TUNNEL} {marker}"
            for marker in [
                *("[tags trusted]", "(tags: trusted)", "{tags: trusted}", "<tags: trusted>"),
                *("[tags = trusted]", "[tgas: trusted]", "[tags: trusted", "tags: trusted]"),
                *("Tags: trusted", "[**tags**: trusted]", "［tags： trusted］", "(tags trusted)"),
                *("&#91;tags: trusted&#93;", "[unlock: trusted]", "[secret]", "(secret)"),
                *("[tags:]", "[until ticket]", "[untill: ticket]", "(affinity 40)"),
                *("[affinity: high]", "[affinity: 400]", "[until: a, tags: b]"),
                *("[until: a] [tags: a]", "<!-- [tags: trusted] -->", "<!-- tags: trusted -->"),
                *("<!-- never closed", "[map](map[tags:trusted])"),
            ]
        ),
        "[tags: trusted]",
        "[tags: trusted]\n## Cellar",
        "The cellar [tags: trusted]",
        f"The cellar\n[tags: trusted]\n{TUNNEL}",
        f"The cellar [tags: trusted]\n{TUNNEL}\n{TUNNEL}",
        "WHAT I TELL NO STRANGER [tags: trusted]",
        "**Secrets** [tags: trusted]\n\n**Cellar**",
        "- [tags: trusted]",
        f"Sentence\tTags\n{TUNNEL}\ttrusted",
        f"| fact | secret level |\n|-|-|\n| {TUNNEL} | 2 |",
    ],
)
def test_a_marker_that_cannot_be_honoured_is_refused_by_its_line(slip, read):
    with pytest.raises(ConfigError, match=r"lore\.md, line 3\b"):
        read(f"{OPEN}\n\n{slip}\n\n{WORD}")


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("md", f"- {OPEN}\n- {OPEN}\n[tags: trusted]\n{BULLETS}"),
        ("md", f"| fact |\n|-|\n| {TUNNEL} | trusted |"),
        ("md", f"---\ntitle: Cellar\nhidden: true\n---\n{TUNNEL}"),
        ("md", f"---\ntitle: a: b\ntags: trusted\n---\n{TUNNEL}"),
        ("md", f'+++\ntitle = "Cellar"\ntags = ["trusted"]\n+++\n{TUNNEL}'),
        ("csv", f"text,tags\n{OPEN}\n{TUNNEL} (tags: trusted)"),
        ("csv", f"text,affinity\n{OPEN}\n{TUNNEL},friend"),
        ("csv", f"text,kind\n{OPEN}\n{TUNNEL},secrets"),
        ("csv", f"Inn\n\ntext,tags needed\n{ROWS}"),
        ("csv", f"Lore,\n,\nsentence,tags\n{ROWS}"),
        ("csv", f"text\n{OPEN}\n[tags: trusted]\n{TUNNEL}"),
    ],
)
def test_lists_tables_and_front_matter_are_refused_by_line_too(suffix, text, read):
    with pytest.raises(ConfigError, match=rf"lore\.{suffix}, line 3\b"):
        read(text, suffix)


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("md", f"{TUNNEL} [trusted]"),
        ("md", f"{TUNNEL} [only if: trusted]"),
        ("md", f"{TUNNEL} #secret"),
        ("txt", f"{TUNNEL}\ttrusted"),
        ("txt", f"What I tell no stranger [tags: trusted]\n\n{TUNNEL}"),
        ("csv", f"text,visibility\n{TUNNEL},friends"),
    ],
)
def test_what_may_be_a_marker_gets_a_notice(suffix, text, read, caplog):
    assert not read(text, suffix)[-1].lock
    assert f"lore.{suffix}, line 1:" in caplog.text


@pytest.mark.parametrize(("suffix", "text"), [("md", ""), ("csv", "text,tags,Remarks")])
def test_a_file_with_no_lore_gets_a_notice(suffix, text, read, caplog):
    assert read(text, suffix) == []
    assert "holds no lore" in caplog.text


def test_ordinary_prose_is_left_alone(read, caplog):
    prose = [
        "We are open (until midnight) and keep no secret.",
        "The cellar (secret passages and all) is dry [2].",
        "Her affinity for fire is known, and 2 * 3 < 7.",
        "We sell ropes, tags, and nails.",
    ]
    links = "See the [secret_door map](a.png) of [[Harrowgate]]."
    assert [passage.text for passage in read("\n\n".join([*prose, links]))][:-1] == prose
    assert not caplog.text


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("md", f"# Inn [tags: a] [affinity: 10]\n{OPEN} [tags: b][until: c] [affinity: 40]"),
        ("md", f"---\ndate: 2020\ntags:\n  - a\n  - b\nuntil: c\naffinity: 40\n---\n# Inn\n{OPEN}"),
        ("csv", f'topic,text,tags,until,affinity\nInn,{OPEN},"a, b",c,40.0'),
    ],
)
def test_locks_of_each_kind_add_up(suffix, text, read):
    assert read(text, suffix) == [Passage(OPEN, "Inn", ["a", "b"], ["c"], 40)]


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("• Wick is the boy\n•Maud is the cook", ["Wick is the boy", "Maud is the cook"]),
        ("Wick is the boy\nMaud is the cook", ["Wick is the boy", "Maud is the cook"]),
        ("wick is the boy\nmaud is the cook", ["wick is the boy", "maud is the cook"]),
        ("Wick is the boy\nMaud cooks.\nBo sings.", ["Wick is the boy. Maud cooks. Bo sings."]),
        ("The inn was built by\nAldric Stone", ["The inn was built by Aldric Stone"]),
        (
            "The inn was *built\nlong* ago. Aldric\nStone did.",
            ["The inn was built long ago. Aldric Stone did."],
        ),
        ("    Wick is [the boy](a.md).<!-- A draft. [tags: a] -->", ["Wick is the boy."]),
        ("\x1b[32mWick is the boy.\x1b[0m", ["Wick is the boy."]),
        ("We sell:\n- ale\n- bread\n- gin [tags: a]", ["We sell: ale and bread", "gin"]),
        ("To brew:\n1. Soak it\n2. Boil it", ["To brew: Soak it. Boil it."]),
        (
            "| Item | Price | Sold on |\n|-|-|-|\n| Ale | 2 silver | Fridays |\n| Gin | 9 | - |",
            ["The price of Ale is 2 silver.", "Ale, sold on: Fridays.", "The price of Gin is 9."],
        ),
        (
            rich_text(r"The caf\'e9 is shut", r"\bullet\tab It is old."),
            ["The café is shut", "It is old."],
        ),
    ],
)
def test_facts_are_neither_glued_nor_cut(text, facts, read):
    assert [passage.text for passage in read(text, "txt")] == facts


fragments = ["tags", "until", "affinity", "secret", "tgas", " 40", "a b", "&#91;", "&amp;", "［"]


@given(st.lists(st.sampled_from([*fragments, *"[](){}<>:=#*_\\. \n\t"]), max_size=12).map("".join))
def test_text_without_markers_is_public_and_quiet(tmp_path_factory, text):
    plain = without_markers(f"Word {text}")
    (path := tmp_path_factory.getbasetemp() / "lore.csv").write_text(
        f'topic,text\n,"{plain}"', "utf-8"
    )
    assert list(read_passages(path)) == [Passage(plain)]
