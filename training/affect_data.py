"""The texts that the affect encoder learns from, with every rating on one scale from -2 to 2."""

import csv
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from typing import Literal

from cuespan.tasks.posts.affect import EMOTIONS, MAX_VALENCE

INVENTED = Path(__file__).with_name("invented_mood")

_ALL_TAUGHT = ("posts-short.txt", "posts-d.txt")

# The network learns from "train", the stages after it from "dev", and nothing from "test".
Part = Literal["train", "dev", "test"]

# The groups of Demszky et al. (2020). The other emotions are ambiguous or neutral.
_POSITIVE = "admiration amusement approval caring desire excitement gratitude joy love optimism"
_POSITIVE += " pride relief"
_NEGATIVE = "anger annoyance disappointment disapproval disgust embarrassment fear grief"
_NEGATIVE += " nervousness remorse sadness"
_POLARITY = dict.fromkeys(_POSITIVE.split(), 1) | dict.fromkeys(_NEGATIVE.split(), -1)
_PLEASANT = ("calm", "excited", "happy", "proud", "satisfied")  # of Lemotif
_UNPLEASANT = ("afraid", "angry", "anxious", "ashamed", "awkward", "bored", "confused")
_UNPLEASANT += ("disgusted", "frustrated", "jealous", "sad")


@dataclass(frozen=True)
class Example:
    """A text, and what is known of it. None teaches nothing."""

    text: str
    source: str
    valence: float
    trust: float = 1.0  # the weight of the valence: less where it is inferred from another label
    tells: float | None = None  # how much it says of the writer's mood, from 0 to 1
    severity: int | None = None  # on the C-SSRS, from 0 to 6
    emotions: tuple[str, ...] | None = None
    row: int = 0  # in its file, from 0
    part: Part = "train"
    arousal: float | None = None
    writer: str = ""  # of a diary entry
    is_relabelled: bool = False

    @property
    def is_invented(self) -> bool:
        return self.source in ("invented", "stories")


def read_comments(data: Path) -> list[Example]:
    """The training comments of GoEmotions."""
    folder = data / "goemotions"
    names = (folder / "labels.txt").read_text(encoding="utf-8").split()
    examples = []
    with (folder / "train.tsv").open(encoding="utf-8", newline="") as file:
        for row, (text, labels, _) in enumerate(csv.reader(file, delimiter="\t")):
            emotions = tuple(names[int(label)] for label in labels.split(","))
            valence = 0.8 * mean(_POLARITY.get(emotion, 0) for emotion in emotions)
            examples.append(Example(text, "goemotions", valence, 0.3, emotions=emotions, row=row))
    return examples


def balanced(comments: list[Example], per_emotion: int, sampler: random.Random) -> list[Example]:
    """A sample in which the common emotions are cut down to a quota."""
    room = dict.fromkeys(EMOTIONS, per_emotion) | {"neutral": 3 * per_emotion}
    chosen = []
    for comment in sampler.sample(comments, len(comments)):
        if any(room[emotion] > 0 for emotion in comment.emotions or ()):
            chosen.append(comment)
            for emotion in comment.emotions or ():
                room[emotion] -= 1
    return chosen


def read_rated(data: Path) -> list[Example]:
    """Real texts that people rated. A tenth of each file is "dev"."""

    def rows(source: str) -> Iterator[tuple[int, dict[str, str], Part]]:
        path = data / "rated-posts" / "train" / f"{source}.csv"
        with path.open(encoding="utf-8", newline="") as file:
            for at, row in enumerate(csv.DictReader(file)):
                is_test = source == "cssrs-posts" and at % 10 in (3, 5)
                yield at, row, "test" if is_test else "train" if at % 10 else "dev"

    found = []
    for at, row, part in rows("vader"):
        found.append(Example(row["text"], "vader", float(row["valence"]) / 2, row=at, part=part))
    for at, row, part in rows("lemotif"):
        good, bad = (sum(int(row[name]) for name in side) for side in (_PLEASANT, _UNPLEASANT))
        valence = MAX_VALENCE * (good - bad) / (good + bad + 2)
        found.append(Example(row["text"], "lemotif", valence, 0.6, 1, row=at, part=part))
    for at, row, part in rows("sad"):
        valence = -MAX_VALENCE * float(row["severity"]) / 10
        found.append(Example(row["text"], "sad", valence, 0.6, row=at, part=part))
    for at, row, part in rows("empathic-reactions"):
        valence = -(float(row["distress"]) - 1) / 6
        found.append(Example(row["text"], "empathic-reactions", valence, 0.5, row=at, part=part))
    for at, row, part in rows("cssrs-posts"):
        severity = int(row["severity"])
        # Posts of severity 0 range from comfort for others to misery.
        valence, trust, tells = (-1.9, 1.0, 1) if severity else (-0.8, 0.1, None)
        found.append(
            Example(row["text"], "cssrs-posts", valence, trust, tells, severity, None, at, part)
        )
    return found


def read_posts(name: str) -> list[Example]:
    """Single posts that a language model wrote and rated: KIND|MOOD|TELLS|TEXT."""
    found = []
    for at, line in enumerate((INVENTED / name).read_text(encoding="utf-8").splitlines()):
        _, mood, tells, text = line.split("|")
        part: Part = "dev" if name not in _ALL_TAUGHT and not at % 10 else "train"
        found.append(Example(text, "invented", float(mood), tells=int(tells) / 2, part=part))
    return found


def relabelled(examples: Iterable[Example]) -> list[Example]:
    """With a language model's rating of the writer's mood averaged in, where there is one."""
    lines = (INVENTED / "real-labels.tsv").read_text(encoding="utf-8").splitlines()
    labels = {
        (Path(file).parent.name if file.endswith(".tsv") else Path(file).stem, int(row)): rating
        for file, row, *rating in (line.split("\t") for line in lines)
    }
    found = []
    for each in examples:
        if rating := labels.get((each.source, each.row)):
            valence = (float(rating[0]) + each.trust * each.valence) / (1 + each.trust)
            tells = int(rating[1]) / 2
            each = replace(each, valence=valence, trust=1.0, tells=tells, is_relabelled=True)
        found.append(each)
    return found


def read_words() -> list[Example]:
    """Single words, as a language model rates them: MOOD|WORD WORD..."""
    lines = (INVENTED / "words.txt").read_text(encoding="utf-8").splitlines()
    rated = (line.split("|", 1) for line in lines)
    return [Example(word, "words", float(mood)) for mood, own in rated for word in own.split()]


def feeling_lists(count: int, sampler: random.Random) -> list[Example]:
    """Lists of rated words, as people give them when asked how they feel."""
    words, found = read_words(), []
    for _ in range(count):
        centre = sampler.uniform(-MAX_VALENCE, MAX_VALENCE)
        near = [1 / (0.2 + (word.valence - centre) ** 2) ** 2 for word in words]
        own = sampler.choices(words, near, k=sampler.randint(1, 5))
        valence = mean(word.valence for word in own)
        found.append(Example(" , ".join(word.text for word in own), "words", valence, 0.5))
    return found
