import csv
import os
import re
import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from browser import browser  # noqa: F401
from invented_moods import HIGH, LOW, START, timeline

from cuespan.tasks.moments.detect import detect_moments
from cuespan.web.mood_report import report_page

MARKUP = '</title></svg><script>document.title="run"</script><img src=x onerror=alert(1)>'


@pytest.fixture
def show(browser):  # noqa: F811
    page = browser.new_page()

    def opened(*timelines, with_text=False):
        page.set_content(report_page(timelines, detect_moments(timelines), with_text, "A note."))
        return page

    yield opened
    page.close()


def places(page):
    return [float(dot.get_attribute("cx")) for dot in page.query_selector_all(".chart circle")]


def covered(page, selector):
    """The posts that lie under each band."""
    bands = [
        (float(band.get_attribute("x")), float(band.get_attribute("width")))
        for band in page.query_selector_all(selector)
    ]
    return [
        [n for n, x in enumerate(places(page)) if 0 <= x - left <= width] for left, width in bands
    ]


def at_times(times):
    plain = timeline(HIGH[: len(times)])
    posts = (replace(post, timestamp=time) for post, time in zip(plain.posts, times, strict=True))
    return replace(plain, posts=tuple(posts))


def test_gold_stands_beside_the_shaded_prediction(show):
    texts = HIGH[:3] + LOW[:3]
    page = show(timeline(texts, ["IE", "O", "O", "IS", "IS", "O"]))
    assert covered(page, ".shade") == covered(page, ".predicted .marker") == [[3]]
    assert covered(page, ".gold .marker") == [[0], [3, 4]]
    assert "Switch (IS), down" in page.inner_text(".moments")
    heights = [float(dot.get_attribute("cy")) for dot in page.query_selector_all(".chart circle")]
    assert max(heights[:3]) < min(heights[3:])
    assert not show(timeline(texts)).query_selector(".gold")


def test_posts_are_placed_by_real_time(show):
    first, second, third = places(show(at_times([START + timedelta(days=n) for n in (0, 1, 10)])))
    assert (third - first) / (second - first) == pytest.approx(10, rel=0.01)


@pytest.mark.parametrize(
    ("times", "axis"),
    [
        ([], "post, in order"),
        ([START], "post, in order"),
        ([START, START], "post, in order"),
        ([START, None], "post, in order"),
        ([START, START - timedelta(days=1)], "post, in order"),
        ([START, START + timedelta(seconds=1)], "2024-03-01 09:01"),
        ([datetime(1, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, 9, tzinfo=UTC)], "0001-01-01"),
    ],
)
def test_any_times_fit_the_chart(show, times, axis):
    page = show(at_times(times))
    assert axis in page.text_content(".chart")
    assert places(page) == sorted(set(places(page)))
    assert all(0 < x < 900 for x in places(page))


def test_texts_ids_and_labels_stay_text(show):
    hostile = timeline([MARKUP, *LOW[:2]], [MARKUP, "O", "O"], user=MARKUP)
    page = show(*[hostile] * 6, with_text=True)
    assert not page.query_selector("script, img")
    assert page.text_content("td.text") == MARKUP
    assert page.title() == "Moments of change in mood"


def test_a_phone_needs_no_sideways_scrolling(show):
    page = show(timeline([*HIGH, "x" * 500], user="u" * 200), with_text=True)
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_text_is_there_only_on_request_and_then_is_private(cuespan, examples, tmp_path):
    table, page = examples / "timelines.csv", tmp_path / "report.html"
    with table.open(encoding="utf-8", newline="") as file:
        openings = [re.split("['\"]", row["text"])[0] for row in csv.DictReader(file)]
    openings = [opening for opening in openings if len(opening) > 15]
    for options, expected in ([], []), (["--with-text"], openings):
        outcome = cuespan("mood", "report", table, "-o", page, *options)
        assert (outcome.status, outcome.out, outcome.err) == (0, "", "")
        html = page.read_text(encoding="utf-8")
        assert [opening for opening in openings if opening in html] == expected
        assert not re.search(r"https?:|src=|url\(|<script", html)
    assert os.name == "nt" or page.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(("name", "cause"), [("posts", "also an input"), ("out.csv", "web page")])
def test_the_report_replaces_no_table(cuespan, examples, tmp_path, name, cause):
    copy = shutil.copy(examples / "timelines.csv", tmp_path / name)
    outcome = cuespan("mood", "report", tmp_path, "-o", copy)
    assert (outcome.status, copy.read_bytes()) == (2, (examples / "timelines.csv").read_bytes())
    assert cause in outcome.err
