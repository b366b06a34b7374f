"""All lines are invented."""

from datetime import UTC, datetime, timedelta

import pytest
from invented_moods import HIGH

from cuespan import detect_moments
from cuespan.tasks.moments.despair import speaks_of_dying
from cuespan.timelines.timeline import Post, Timeline


@pytest.mark.parametrize(
    "line",
    [
        "I want to die.",
        "I don’t want to be here anymore.",
        "I wish I was dead",
        "Everyone would be better off without me.",
        "I want it all to end.",
        "There's no point in going on.",
        "I don't see the point of living anymore",
        "been feeling really suicidal",
    ],
)
def test_after_happy_posts_it_is_a_switch_down(line):
    start = datetime(2024, 3, 1, tzinfo=UTC)
    posts = tuple(
        Post(id=str(day), text=text, timestamp=start + timedelta(days=day))
        for day, text in enumerate([*HIGH[:5], line])
    )
    (found,) = detect_moments(Timeline(id="t", user_id="u", posts=posts))
    assert (found.posts[-1].label, found.posts[-1].direction) == ("IS", "down")


@pytest.mark.parametrize(
    "line",
    [
        "I don't want to die",
        "I no longer want to die, and I'm grateful",
        "I'm not suicidal, just tired",
        "I used to wish I was dead",
        "I don't want to live in London",
        "There's no reason to go on that ride",
        "My phone is going to die",
        "I want to take my life back",
    ],
)
def test_denials_and_lookalikes_are_left_to_the_encoder(line):
    assert not speaks_of_dying(line)
