from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuespan.corpus.timelines import choosing
from cuespan.corpus.timelines.passes import Kept
from cuespan.corpus.timelines.rules import METHODS, Funnel
from cuespan.errors import CuespanError, CuespanWarning
from cuespan.timelines.subreddits import MENTAL_HEALTH, read_names

DAY = 86_400
NAMES = {"m": "Depression", "g": "books", "A": "SUICIDEWATCH"}


def posts(kinds, seconds=None, author="anna"):
    """A letter for each post: mental health, general or anchor. An hour apart by default."""
    seconds = seconds or range(0, 3600 * len(kinds), 3600)
    return [
        Kept(author, time, f"id{index}", NAMES[kind], "", f"post {index}")
        for index, (kind, time) in enumerate(zip(kinds, seconds, strict=True))
    ]


def choose(history, method="window", **changes):
    return list(choosing.Chooser(replace(METHODS[method], **changes), Funnel()).timelines(history))


def sizes(*arguments, **changes):
    return [len(timeline) for timeline in choose(*arguments, **changes)]


@pytest.mark.parametrize(
    ("mental", "general", "is_kept"),
    [
        (9, 9, False),
        (10, 9, True),
        (16, 84, False),
        (17, 83, True),
        (82, 18, True),
        (83, 17, False),
        (60, 65, True),
        (60, 66, False),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_limits_are_inclusive_and_a_burst_is_not_trimmed_to_fit(mental, general, is_kept, step):
    history = posts(("m" * mental + "g" * general)[::step])
    assert sizes(history) == [mental + general] * is_kept


def test_a_users_posts_count_from_outside_the_period():
    far = [days * DAY for days in range(100, 600, 100)]
    assert sizes(posts("mg" * 5 + "m" * 5, [*range(10), *far])) == [10]
    assert sizes(posts("mg" * 4 + "m" * 6, [*range(9), *far])) == []


def test_a_period_ends_just_before_its_sixtieth_day_does():
    assert sizes(posts("mg" * 11, [*range(20), 60 * DAY - 1, 60 * DAY])) == [21]


def test_a_long_history_is_cut_into_periods():
    assert sizes(posts("mg" * 75, range(0, 150 * DAY, DAY))) == [60, 60, 30]


def test_a_period_is_found_where_fixed_tiles_would_miss_it():
    history = posts("g" * 54 + "m" * 12 + "g" * 54, range(0, 120 * DAY, DAY))
    ((first, *_, last),) = choose(history)
    assert (first.id, last.id) == ("id5", "id64")  # the first with 11 of 60


def test_thirty_days_each_side_of_an_anchor():
    seconds = [-1, 0, *range(30 * DAY - 4, 30 * DAY + 5), 60 * DAY, 60 * DAY + 1]
    (timeline,) = choose(posts("g" * 6 + "A" + "g" * 6, seconds), "anchor")
    assert (timeline[0].time, timeline[-1].time) == (0, 60 * DAY)


def test_of_overlapping_anchors_the_first_wins():
    kinds = ["A" if day in (30, 70, 140) else "g" for day in range(200)]
    history = posts(kinds, range(0, 200 * DAY, DAY))
    assert [timeline[0].id for timeline in choose(history, "anchor")] == ["id0", "id110"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("day", "expected"), [(20, [21]), (300, [])])
def test_all_anchors(method, day, expected):
    history = posts("A" + "mg" * 9 + "gA", [*range(20), day * DAY])
    assert sizes(history, method) != []
    assert sizes(history, method, all_anchors=True) == expected


def test_copies_go_and_repeated_words_stay():
    history = [
        Kept("anna", 1, "a", "ptsd", "A title", ""),
        Kept("anna", 1, "a", "ptsd", "A title", "crawled before its removal"),
        Kept("anna", 2, "b", "ptsd", "", "sent twice"),
        Kept("anna", 2, "c", "ptsd", "", "sent twice"),
        Kept("anna", 3, "", "ptsd", "", "thanks"),
        Kept("anna", 4, "", "ptsd", "", "thanks"),
        Kept("anna", 5, "d", "ptsd", "", "[removed]"),
        Kept("anna", 5, "g", "ptsd", "", "[ Removed by Reddit for breaking a [rule](/help). ]"),
        Kept("anna", 6, "e", "ptsd", "Only a title", "[deleted]"),
        Kept("anna", 7, "f", "ptsd", "", "&gt; you &amp; me &amp;lt;3&amp;#x200B;"),
    ]
    (timeline,) = choose(history, min_user_posts=1, min_posts=1, max_share=Fraction(1))
    assert [post.text for post in timeline] == [
        "crawled before its removal",
        "sent twice",
        "thanks",
        "thanks",
        "",
        "> you & me &lt;3",
    ]


def test_an_account_past_the_limit_is_left_out(monkeypatch):
    monkeypatch.setattr(choosing, "MAX_USER_POSTS", 20)
    with pytest.warns(CuespanWarning, match="over 20 posts: 1"):
        assert sizes(posts("mg" * 10) + posts("g" * 20 + "m" * 10, author="bot")) == [20]


@settings(max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 40), st.sampled_from("mgA")), min_size=1, max_size=50),
    st.sampled_from(list(METHODS)),
)
def test_timelines_keep_the_rules_and_never_overlap(events, method):
    days, kinds = zip(*sorted(events), strict=True)
    history = posts(kinds, [day * DAY for day in days])
    rules = METHODS[method]
    timelines = choose(history, method, days=4, min_user_posts=1, min_posts=3, max_posts=8)
    for timeline in timelines:
        first, last = timeline[0].time, timeline[-1].time
        assert timeline == [post for post in history if first <= post.time <= last]
        assert 3 <= len(timeline) <= 8
        assert last - first <= (8 if method == "anchor" else 3) * DAY
        share = sum(post.subreddit != "books" for post in timeline) / len(timeline)
        assert rules.min_share <= share <= rules.max_share
    assert all(one[-1].time < two[0].time for one, two in pairwise(timelines))


def test_the_default_is_the_papers_list_and_suicidewatch():
    assert len(MENTAL_HEALTH) == 38 + 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_subreddits_are_named_or_listed(tmp_path, encoding):
    listed = "Subreddit\r\n# ours\r\n/r/OCD/\r\n\r\nhttps://www.reddit.com/r/Grief  # new\r\n"
    (tmp_path / "list").write_bytes(listed.encode(encoding))
    names = read_names([str(tmp_path / "list"), "r/ＰＴＳＤ, lonely."])
    assert names == {"ocd", "grief", "ptsd", "lonely"}


@pytest.mark.parametrize("value", ["missing.txt", "lists/ours", "", ",", "ptsd lonely"])
def test_a_missing_list_is_not_taken_for_a_name(value):
    with pytest.raises(CuespanError, match="neither a file nor a list"):
        read_names([value])
