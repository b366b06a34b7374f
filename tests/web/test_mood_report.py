import csv
import os
import re
import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from types import SimpleNamespace

import pytest
from browser import browser  # noqa: F401
from invented_moods import HIGH, LOW, START, timeline

from cuespan.spans import runs
from cuespan.tasks.moments.detect import Detector, Moment
from cuespan.web import mood_report
from cuespan.web.mood_panel import panel
from cuespan.web.mood_report import MoodReport

MARKUP = '</title></svg><script>document.title="run"</script><img src=x onerror=alert(1)>'


@pytest.fixture(scope="module")
def detector():
    return Detector.of(None)


def decided(result, labels):
    """The result with these labels, so that a test does not depend on what the model finds."""
    posts = tuple(
        replace(post, label=label, skipped=False)
        for post, label in zip(result.posts, labels, strict=True)
    )
    moments = tuple(
        Moment(label=label, direction="down", posts=posts[span.start : span.end])
        for label, span in runs(labels)
        if label in ("IS", "IE")
    )
    return replace(result, posts=posts, moments=moments)


@pytest.fixture
def show(browser, detector):  # noqa: F811
    page = browser.new_page()

    def opened(*timelines, with_text=False, predicted=None):
        results = detector.detect(timelines)
        results = [decided(each, predicted) for each in results] if predicted else results
        report = MoodReport(detector, "A note.", with_text)
        page.set_content(report.page(zip(timelines, results, strict=True)))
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
    gold = ["IE", "O", "O", "IS", "IS", "O"]
    page = show(timeline(texts, gold), predicted=["O", "O", "O", "IS", "O", "O"])
    assert covered(page, ".shade") == covered(page, ".predicted .marker") == [[3]]
    assert covered(page, ".gold .marker") == [[0], [3, 4]]
    assert "Predicted Switch (IS), down" in page.inner_text(".moments")
    heights = [float(dot.get_attribute("cy")) for dot in page.query_selector_all(".chart circle")]
    assert max(heights[:3]) < min(heights[3:])
    assert not show(timeline(texts)).query_selector(".gold")


def test_disagreements_are_marked_and_counted(show):
    posts = timeline(HIGH[:3] + LOW[:3], [None, "O", "IS", "IE", "IE", "sad"])
    other = replace(posts, id="second", user_id="anna")
    page = show(posts, other, predicted=["IS", "IS", "O", "IS", "IE", "O"])
    assert "3 of 4 labelled posts (missed: 1, false alarm: 1, other label: 1)" in page.inner_text(
        ".comparison"
    )
    assert "Not compared: 1 post" in page.inner_text(".comparison")
    assert "6 of 8 labelled posts" in page.inner_text(".totals")
    assert len(page.query_selector_all("#timeline-1 .cross")) == 3
    assert covered(page, "#timeline-1 .gold .lane")[0][:5] == [1, 2, 3, 4, 5]
    line = page.inner_text(".index tbody tr:last-child").split()
    assert line[:6] == ["second", "anna", "3", "3", "3", "6"]


def test_no_prediction_is_not_called_no_change(show):
    page = show(timeline(LOW[:2], ["O", "IS"]), predicted=["O", "O"])
    assert "No moment of change is predicted.\nGold has 1 moment." in page.inner_text(".moments")


def test_own_labels_and_posts_that_are_both(detector):
    def judged(posts, predicted, model):
        found = panel(posts, decided(detector.detect([posts])[0], predicted), model, False)
        return [band.label for band in found.gold], [row.verdict for row in found.rows]

    own = replace(detector, system=SimpleNamespace(labels=["Calm", "Shift"]), no_change="Calm")
    posts = timeline(LOW[:3], ["calm", "shift", "calm"])
    assert judged(posts, ["Calm", "Shift", "Shift"], own) == (
        ["shift"],
        ["agrees", "agrees", "false alarm"],
    )
    both = replace(posts, posts=(replace(posts.posts[0], label="IS", also_escalation=True),))
    assert judged(both, ["IE"], detector) == (["IS and IE"], ["agrees"])


def test_a_long_silence_does_not_squeeze_the_posts(show):
    page = show(at_times([START + timedelta(days=n) for n in (0, 1, 3, 1100, 1101)]))
    gaps = [later - earlier for earlier, later in pairwise(places(page))]
    assert min(gaps) > 70
    assert gaps[1] == pytest.approx(2 * gaps[0], rel=0.01)
    assert page.text_content(".silence") == "no posts for 3 years"
    assert covered(page, ".silence rect") == [[]]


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
    assert page.title() == "Predicted moments of change in mood"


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


@pytest.fixture
def paged(cuespan, examples, tmp_path, monkeypatch):
    def write(per_page, *options):
        monkeypatch.setattr(mood_report, "_TIMELINES_PER_PAGE", per_page)
        table = examples / "timelines.csv"
        return cuespan("mood", "report", table, "-o", tmp_path / "a #1.html", *options)

    return write


def test_a_large_report_is_an_index_and_private_pages(paged, browser, tmp_path):  # noqa: F811
    assert paged(3, "--with-text").status == 0
    assert os.name == "nt" or not [p for p in tmp_path.rglob("*") if p.stat().st_mode & 0o077]
    page = browser.new_page()
    page.goto((tmp_path / "a #1.html").as_uri())
    assert not page.query_selector(".chart")
    page.click("a:has-text('invented-dev')")
    assert page.inner_text(":target h2") == "invented-dev"
    assert not page.query_selector("text=Next page")
    page.click("text=Previous page")
    assert page.locator(".chart").count() == 3
    page.click("text=All timelines")
    assert "4 timelines with 37 posts" in page.inner_text(".totals")


def test_earlier_pages_are_replaced_and_nothing_else(paged, tmp_path):
    folder = tmp_path / "a #1_pages"
    paged(1, "--with-text")
    paged(2)
    assert sorted(page.name for page in folder.glob("*.html")) == ["1.html", "2.html"]
    (folder / "notes.txt").touch()
    refused, left = paged(1), paged(9)
    assert (refused.status, left.status) == (2, 0)
    assert "holds notes.txt" in refused.err
    assert "are left there" in left.err
    (folder / "notes.txt").unlink()
    assert paged(9).err == ""
    assert [path.name for path in tmp_path.iterdir()] == ["a #1.html"]
