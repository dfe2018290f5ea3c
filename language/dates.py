"""Relative dates: fixed to the calendar when they are said, or counted again from a later day."""

import calendar
import re
from collections.abc import Callable
from datetime import date, timedelta

from mindgate.language.closed_classes import MONTHS, NUMBER_WORDS, WEEKDAYS
from mindgate.language.lexicon import tokenize
from mindgate.language.quoting import outside_quotes

SECONDS_A_DAY = 86_400

_DAYS_IN = {"day": 1, "week": 7, "weekend": 7, "fortnight": 14, "month": 30, "year": 365}
_NAMED_DAYS = {
    "the day after tomorrow": 2,
    "the day before yesterday": -2,
    "tomorrow": 1,
    "yesterday": -1,
    "today": 0,
}
_SHIFTS = {"last": -1, "this": 0, "next": 1}
_PART = "morning|afternoon|evening|night"
_COUNT = rf"\d{{1,3}}|an?|{'|'.join(NUMBER_WORDS)}"
_UNIT = "day|week|fortnight|month|year"
_RELATIVE = re.compile(
    rf"\b(?:(?P<day>{'|'.join(_NAMED_DAYS)})(?: (?P<day_part>{_PART}))?"
    rf"|(?P<tonight>tonight)|(?P<part_shift>this|last) (?P<part>{_PART})"
    rf"|(?P<shift>last|this|next) (?P<span>{'|'.join(WEEKDAYS)}|weekend|week|month|year)"
    rf"|in (?P<ahead>{_COUNT}) (?P<ahead_unit>{_UNIT})s?(?:['’]? time)?"
    rf"|(?P<count>{_COUNT}) (?P<unit>{_UNIT})s? (?P<way>ago|from now))\b(?P<owns>['’]s\b)?",
    re.IGNORECASE,
)
_TAKES_NO_PREPOSITION = ("by", "until", "till", "from", "since", "for", "to", "before", "after")


def fix_dates(text: str, today: date) -> str:
    """ "Tomorrow" becomes "on Thursday 11 March 2027"."""
    return _rewrite(text, lambda parts: _resolve(parts, today))


def retell_dates(text: str, days_passed: int) -> str:
    """ "Today", said three days ago, becomes "3 days ago". It needs no calendar."""
    return _rewrite(text, lambda parts: ("", from_today(_days_ahead(parts) - days_passed)))


def has_date(text: str) -> bool:
    return any(token.is_time for token in tokenize(text)) or bool(_RELATIVE.search(text))


def from_today(days: int) -> str:
    """How a day is named that lies so many days ahead, or back if negative."""
    if abs(days) < 2:
        return ("yesterday", "today", "tomorrow")[days + 1]
    unit = "day" if abs(days) <= 45 else "month" if abs(days) < 2 * _DAYS_IN["year"] else "year"
    span = f"{'' if unit == 'day' else 'about '}{round(abs(days) / _DAYS_IN[unit])} {unit}s"
    return f"{span} {'ago' if days < 0 else 'from now'}"


def _rewrite(text: str, name: Callable[[dict[str, str]], tuple[str, str]]) -> str:
    """`name` gives the preposition and the words that take a relative date's place."""

    def fixed(match: re.Match[str]) -> str:
        before = tokenize(match.string[: match.start()])
        previous = before[-1].word if before else ""
        is_title = bool(before) and not match[0].islower() and match[0][0].isupper()
        counts_from_elsewhere = match["ahead"] and previous in ("once", "twice", "times")
        if (
            is_title
            or counts_from_elsewhere
            or (previous in ("the", "my", "our") and not match["day"])
        ):
            return match[0]  # "Edge of Tomorrow", "twice in a week", "the last night of the fair"
        preposition, when = name({k: v.lower() for k, v in match.groupdict("").items()})
        if match["owns"] or previous in (*_TAKES_NO_PREPOSITION, "of", "on"):
            return when + (match["owns"] or "")
        return f"{preposition} {when}".lstrip()

    return outside_quotes(text, lambda part: _RELATIVE.sub(fixed, part))


def _resolve(parts: dict[str, str], today: date) -> tuple[str, str]:
    if parts["day"]:
        return _on(today + timedelta(_NAMED_DAYS[parts["day"]]), parts["day_part"])
    if parts["tonight"]:
        return _on(today, "night")
    if parts["part"]:
        return _on(today + timedelta(_SHIFTS[parts["part_shift"]]), parts["part"])
    if parts["span"] in WEEKDAYS:
        return _on(_weekday(today, WEEKDAYS.index(parts["span"]), _SHIFTS[parts["shift"]]))
    if parts["span"]:
        return _span(today, parts["span"], _SHIFTS[parts["shift"]])
    count, unit = _counted(parts)
    is_exact = unit not in ("month", "year")
    return _on(today + timedelta(_days_ahead(parts))) if is_exact else _span(today, unit, count)


def _days_ahead(parts: dict[str, str]) -> int:
    if parts["day"] or parts["tonight"]:
        return _NAMED_DAYS.get(parts["day"], 0)
    if parts["part"]:
        return _SHIFTS[parts["part_shift"]]
    if parts["span"]:
        return _SHIFTS[parts["shift"]] * _DAYS_IN.get(parts["span"], 4)  # a weekday: half a week
    count, unit = _counted(parts)
    return count * _DAYS_IN[unit]


def _counted(parts: dict[str, str]) -> tuple[int, str]:
    said, unit = parts["ahead"] or parts["count"], parts["ahead_unit"] or parts["unit"]
    count = 1 if said in ("a", "an") else int(NUMBER_WORDS.get(said, said))
    return -count if parts["way"] == "ago" else count, unit


def _weekday(today: date, weekday: int, shift: int) -> date:
    ahead = (weekday - today.weekday()) % 7
    return today + timedelta({-1: ahead - 7, 0: ahead, 1: ahead or 7}[shift])


def _span(today: date, unit: str, shift: int) -> tuple[str, str]:
    monday = today + timedelta(7 * shift - today.weekday()) if unit.startswith("week") else today
    if unit == "week":
        return "in", f"the week of {_day(monday)}"
    if unit == "weekend":
        return "on", f"the weekend of {_day(monday + timedelta(calendar.SATURDAY))}"
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + shift, 12)
        return "in", f"{MONTHS[month].title()} {year}"
    return "in", str(today.year + shift)


def _on(day: date, part: str = "") -> tuple[str, str]:
    name = f"{WEEKDAYS[day.weekday()].title()} {_day(day)}"
    return "on", f"the {part} of {name}" if part else name


def _day(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1].title()} {day.year}"
