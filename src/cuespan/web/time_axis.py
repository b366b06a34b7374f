"""Where posts stand along a chart: by their times, with long silences cut short."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate, pairwise
from statistics import median_low

from cuespan.web.charts import Tick

_MOST_STEPS = 7  # between the ticks
_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_UNITS = {
    "years": 365.25 * _DAY,
    "months": 30.44 * _DAY,
    "days": _DAY,
    "hours": _HOUR,
    "minutes": _MINUTE,
}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LAST_TICK = (datetime(9999, 12, 31, tzinfo=UTC) - _EPOCH).total_seconds()
_USUAL_GAPS = 10  # A silence is longer than so many.
_MOST_SILENCES = 8
_SILENCE_WIDTH = 0.1  # as a share of the time that is drawn to scale
_LETTER_WIDTH = 0.0085  # of a tick's label, as a share of the axis


@dataclass(frozen=True)
class Silence:
    before: int  # the post that ends it
    length: str


@dataclass(frozen=True)
class TimeAxis:
    title: str
    places: Sequence[float]  # one for each post
    ticks: Sequence[Tick]
    silences: Sequence[Silence] = ()


def time_axis(moments: Sequence[datetime | None]) -> TimeAxis:
    """Without usable times it counts posts."""
    times = [moment.timestamp() for moment in moments if moment]
    gaps = [later - earlier for earlier, later in pairwise(times)]
    if len(times) < len(moments) or not any(gaps) or min(gaps) < 0:
        ticks = [(n, f"{n:,}") for n in _round_steps(1, max(len(moments), 2), 1)]
        return TimeAxis("post, in order", range(1, len(moments) + 1), ticks)
    cut = _silences(gaps)
    length = sum(gap for at, gap in enumerate(gaps) if at not in cut)
    unit = next((unit for unit in (_DAY, _HOUR) if length >= 3 * unit), _MINUTE)
    if not cut:
        ticks = [(tick, _label(tick, unit)) for tick in _round_steps(times[0], times[-1], unit)]
        return TimeAxis("time, in UTC", times, ticks)
    widths = (length * _SILENCE_WIDTH if at in cut else gap for at, gap in enumerate(gaps))
    places = list(accumulate(widths, initial=0.0))
    # Posts get the ticks: first those at the ends, and then those on each side of a silence.
    wanted = [0, len(gaps), *(at + 1 for at in cut), *cut, *range(len(times))]
    room = places[-1] * max(_LETTER_WIDTH * len(_label(0, unit)), 0.5 / _MOST_STEPS)
    marked: list[int] = []
    for at in wanted:
        if all(abs(places[at] - places[other]) >= room for other in marked):
            marked.append(at)
    return TimeAxis(
        "time, in UTC, with long silences cut short",
        places,
        [(places[at], _label(times[at], unit)) for at in sorted(marked)],
        [Silence(at + 1, _duration(gaps[at])) for at in cut],
    )


def _silences(gaps: Sequence[float]) -> list[int]:
    """The longest gaps, down to the last that is half as long as all shorter ones together."""
    usual = median_low(filter(None, gaps))
    longest = sorted(range(len(gaps)), key=lambda at: -gaps[at])
    count, rest = 0, sum(gaps)
    for number, at in enumerate(longest[:_MOST_SILENCES], 1):
        rest -= gaps[at]
        if gaps[at] > max(_USUAL_GAPS * usual, rest / 2):
            count = number
    return sorted(longest[:count])


def _duration(seconds: float) -> str:
    for name, unit in _UNITS.items():
        if seconds >= 2 * unit:
            return f"{round(seconds / unit):,} {name}"
    return f"{seconds:.3g} s"


def _label(time: float, unit: int) -> str:
    shown = len("2000-01-01" if unit == _DAY else "2000-01-01 00:00")
    return (_EPOCH + timedelta(seconds=min(time, _LAST_TICK))).isoformat(" ")[:shown]


def _round_steps(low: float, high: float, unit: int) -> range:
    """Evenly spaced multiples of ``unit`` that take in both ends."""
    first = math.floor(low / unit) * unit
    step = math.ceil((high - first) / _MOST_STEPS / unit) * unit
    return range(first, first + step * math.ceil((high - first) / step) + 1, step)
