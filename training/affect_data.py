"""What the affect encoder learns from beside the diaries: GoEmotions, and invented posts."""

import csv
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean

from cuespan.tasks.posts.affect import EMOTIONS

INVENTED = Path(__file__).with_name("affect_invented.tsv")
COMMENTS_PER_EMOTION = 700
NEUTRAL_COMMENTS = 2000
COMMENT_TRUST = 0.3  # A comment's valence is a guess from its emotion; a diary's is the writer's.

# GoEmotions has no valence ratings. These are this project's rough values; the rest count as 0.
_VALENCE = {
    -2.0: "grief",
    -1.5: "sadness fear anger disgust",
    -1.0: "disappointment nervousness annoyance embarrassment remorse",
    -0.5: "disapproval",
    0.5: "amusement approval caring",
    1.0: "admiration gratitude optimism relief",
    1.5: "excitement love pride",
    2.0: "joy",
}
_VALENCE_OF = {name: value for value, names in _VALENCE.items() for name in names.split()}
_MOODS = {"sadness", "grief", "nervousness", "joy", "relief", "pride", "fear", "disappointment"}
_MAYBE_MOODS = {"anger", "annoyance", "embarrassment", "excitement", "optimism", "remorse"}
_OF_ONESELF = re.compile(r"\b(i|im|me|my|myself)\b", re.IGNORECASE)
_OF_STATE = re.compile(r"\b(i.?m|i am|i feel|i.?ve been|ma[kd]es? me|my life)\b", re.IGNORECASE)
_OF_OTHERS = re.compile(r"\b(you|your|u|sorry|glad|afraid|name)\b", re.IGNORECASE)
_OF_FEELING = re.compile(r"\b(feel|feeling|felt|my life|myself)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Example:
    """A text, and what is known of it. None teaches nothing."""

    text: str
    valence: float
    trust: float = 1.0  # the weight of the valence
    on_topic: bool | None = True
    arousal: float | None = None
    emotions: tuple[str, ...] | None = None


def read_comments(data: Path) -> list[Example]:
    """GoEmotions training comments, with the common emotions cut down to a quota."""
    folder = data / "goemotions"
    names = (folder / "labels.txt").read_text(encoding="utf-8").split()
    room = dict.fromkeys(EMOTIONS, COMMENTS_PER_EMOTION) | {"neutral": NEUTRAL_COMMENTS}
    examples = []
    with (folder / "train.tsv").open(encoding="utf-8", newline="") as file:
        for text, labels, _ in csv.reader(file, delimiter="\t"):
            emotions = tuple(names[int(label)] for label in labels.split(","))
            if any(room[emotion] > 0 for emotion in emotions):
                for emotion in emotions:
                    room[emotion] -= 1
                valence = mean(_VALENCE_OF.get(emotion, 0.0) for emotion in emotions)
                on_topic = _tells_mood(text, set(emotions))
                examples.append(Example(text, valence, COMMENT_TRUST, on_topic, emotions=emotions))
    return examples


def _tells_mood(text: str, emotions: set[str]) -> bool | None:
    """Most emotion in a comment is about someone else, and is not the writer's mood."""
    personal = bool(_OF_ONESELF.search(text))
    if emotions & _MOODS:
        if _OF_OTHERS.search(text):
            return None if personal else False
        return True if _OF_STATE.search(text) else None
    if _OF_FEELING.search(text) or (personal and emotions & _MAYBE_MOODS):
        return None
    return False


def read_invented() -> list[Example]:
    """Posts that a language model wrote and rated. One with no rating says nothing of mood."""
    rows = (line.split("\t") for line in INVENTED.read_text(encoding="utf-8").splitlines()[1:])
    return [Example(text, float(valence or 0), on_topic=bool(valence)) for valence, text in rows]


def long_posts(
    invented: Sequence[Example], comments: Sequence[Example], count: int, sampler: random.Random
) -> list[Example]:
    """Runs of chatter, half of them with one telling sentence: length must not give the answer."""
    telling = [example for example in invented if example.on_topic]
    own = [example.text for example in invented if not example.on_topic]
    others = [each.text for each in comments if each.on_topic is False and not each.valence]
    posts = []
    for index in range(count):
        parts = [
            sampler.choice(sampler.choice([own, others])) for _ in range(sampler.randint(1, 5))
        ]
        example = Example("", 0.0, on_topic=False)
        if index % 2:
            example = sampler.choice(telling)
            parts.insert(sampler.choice([len(parts), sampler.randrange(len(parts))]), example.text)
        text = " ".join(part if part[-1] in ".?!" else f"{part}." for part in parts)
        posts.append(replace(example, text=text))
    return posts
