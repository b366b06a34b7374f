"""Timelines as one self-contained page: valence over time, with the moments of change shaded."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from cuespan.spans import Span, runs
from cuespan.tasks.moments.detect import PostMood, TimelineMood
from cuespan.tasks.moments.records import dates, label_name
from cuespan.tasks.posts.affect import MAX_VALENCE
from cuespan.timelines.spellings import is_no_change
from cuespan.timelines.timeline import ESCALATION, SWITCH, Post, Timeline
from cuespan.web.charts import Chart, Series, Tick
from cuespan.web.pages import render

_WIDTH, _HEIGHT = 900, 190
_COLOURS = (1, 6, 3, 4, 5, 2)  # Green comes last: it would read as good news.
_MOST_STEPS = 7  # between the ticks of the time axis
_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LAST_TICK = (datetime(9999, 12, 31, tzinfo=UTC) - _EPOCH).total_seconds()
_LEAST_MARGIN, _MOST_MARGIN = 1, 9  # of a band, beyond its first and last posts


@dataclass(frozen=True)
class Band:
    """A span of posts, as a stretch of the chart."""

    label: str
    direction: str | None
    left: float
    width: float


@dataclass(frozen=True)
class Row:
    mood: PostMood
    x: float
    gold: str | None
    text: str | None


@dataclass(frozen=True)
class Panel:
    timeline: TimelineMood
    chart: Chart
    rows: Sequence[Row]
    predicted: Sequence[Band]
    gold: Sequence[Band] | None


def report_page(
    timelines: Sequence[Timeline], results: Sequence[TimelineMood], with_text: bool, note: str
) -> str:
    """``note`` says which model made the results. Post text is left out unless ``with_text``."""
    panels = [_panel(*pair, with_text) for pair in zip(timelines, results, strict=True)]
    return render(
        "mood_report.html",
        title="Moments of change in mood",
        panels=panels,
        styles=_styles(panels),
        with_text=with_text,
        note=note,
        dates=dates,
        label_name=label_name,
    )


def _panel(timeline: Timeline, result: TimelineMood, with_text: bool) -> Panel:
    x_title, places, ticks = _time_axis(timeline.posts)
    line = [
        (x, post.valence) for x, post in zip(places, result.posts, strict=True) if not post.skipped
    ]
    levels = [(level, str(level)) for level in range(-MAX_VALENCE, MAX_VALENCE + 1)]
    chart = Chart("Valence", x_title, ticks, levels, [Series("Valence", line)], _WIDTH, _HEIGHT)
    xs = [chart.x(place) for place in places]
    gold = [_gold(post) for post in timeline.posts]
    index_of = {post.post_id: index for index, post in enumerate(result.posts)}
    predicted = [
        _band(
            m.label,
            m.direction,
            Span(index_of[m.posts[0].post_id], index_of[m.posts[-1].post_id] + 1),
            xs,
        )
        for m in result.moments
    ]
    marked = [
        _band(label, None, span, xs)
        for label, span in runs(gold)
        if label and not is_no_change(label)
    ]
    rows = [
        Row(mood, x, label, post.text if with_text else None)
        for mood, x, label, post in zip(result.posts, xs, gold, timeline.posts, strict=True)
    ]
    return Panel(result, chart, rows, predicted, marked if any(gold) else None)


def _gold(post: Post) -> str | None:
    return f"{SWITCH} and {ESCALATION}" if post.also_escalation else post.label


def _band(label: str, direction: str | None, span: Span, xs: Sequence[float]) -> Band:
    """It reaches towards the neighbouring posts, but no more than half way."""

    def margin(inner: int, outer: int) -> float:
        room = abs(xs[outer] - xs[inner]) / 2 if 0 <= outer < len(xs) else _MOST_MARGIN
        return min(max(room, _LEAST_MARGIN), _MOST_MARGIN)

    left = xs[span.start] - margin(span.start, span.start - 1)
    right = xs[span.end - 1] + margin(span.end - 1, span.end)
    return Band(label, direction, round(left, 1), round(right - left, 1))


def _time_axis(posts: Sequence[Post]) -> tuple[str, Sequence[float], list[Tick]]:
    """Its title, each post's place and the ticks. Without usable times it counts posts."""
    times = [post.timestamp.timestamp() for post in posts if post.timestamp]
    ordered = all(earlier <= later for earlier, later in pairwise(times))
    if len(times) < len(posts) or not ordered or len(set(times)) < 2:
        numbers = _round_steps(1, max(len(posts), 2), 1)
        return "post, in order", range(1, len(posts) + 1), [(n, f"{n:,}") for n in numbers]
    length = times[-1] - times[0]
    unit = next((unit for unit in (_DAY, _HOUR) if length >= 3 * unit), _MINUTE)
    shown = len("2000-01-01" if unit == _DAY else "2000-01-01 00:00")
    ticks = [
        (tick, (_EPOCH + timedelta(seconds=min(tick, _LAST_TICK))).isoformat(" ")[:shown])
        for tick in _round_steps(times[0], times[-1], unit)
    ]
    return "time, in UTC", times, list(ticks)


def _round_steps(low: float, high: float, unit: int) -> range:
    """Evenly spaced multiples of ``unit`` that take in both ends."""
    first = math.floor(low / unit) * unit
    step = math.ceil((high - first) / _MOST_STEPS / unit) * unit
    return range(first, first + step * math.ceil((high - first) / step) + 1, step)


def _styles(panels: Sequence[Panel]) -> Mapping[str, int]:
    """A colour for each label on the page. The line of valence has the first to itself."""
    found = {band.label for panel in panels for band in (*panel.predicted, *(panel.gold or ()))}
    labels = [SWITCH, ESCALATION, *sorted(found - {SWITCH, ESCALATION})]
    return {
        label: _COLOURS[index % len(_COLOURS)]
        for index, label in enumerate(labels)
        if label in found
    }
