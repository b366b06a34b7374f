"""Rebuild the shipped affect encoder and mood model from the diaries and GoEmotions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cuespan.learn.embedding import EncoderSource
from cuespan.learn.encoder import Encoder
from cuespan.learn.model_folder import SHIPPED, check_destination, open_model, save_model
from cuespan.tasks.moments.decoder import Decoder, RatedTimeline
from cuespan.tasks.moments.detect import Detector
from cuespan.tasks.moments.systems.markov import MarkovSystem
from cuespan.tasks.posts.affect import Floats
from cuespan.tasks.posts.features import Features, Posts
from training.affect import CHECKPOINT, EncoderTrainer, trainer_parser
from training.affect_data import read_invented
from training.mood_data import Entry, as_timeline, diary_timelines, read_diaries

DIARIES = """\
{entries:,} diary entries by {writers} writers, who rated their own valence and arousal:
  SemEval-2026 Task 2, CC0."""

REBUILD = """\
`python -m training.mood --cache DIR --seed {seed}` rebuilds it. It has seen every diary writer, so
scoring it on the diaries means nothing: `python -m benchmarks.diaries` refits it for each fold.
"""

AFFECT_CARD = f"""\
# Affect encoder

Reads an English post, and gives its valence, its arousal, 28 emotions, and whether it tells how its
writer feels. It is a research tool. It does not assess anyone's health or risk.

- **Base:** [`{CHECKPOINT}`](https://huggingface.co/{CHECKPOINT}),
  by the Sentence-Transformers project, Apache-2.0.
- **Changes:** pooling by attention, heads, two stages of fine-tuning, and int8 weights.
- **Outputs:** `ratings` (valence from -2 to 2, arousal from 0 to 2), `log_odds` (on topic, then the
  emotions in GoEmotions' order) and `vector`, for a chunk of at most 128 tokens.
- **Limits:** it has not been measured on CLPsych data. Letter case is ignored, most emoji are
  unknown to it, and it takes sarcasm at its word.

## Data

- {{comments:,}} Reddit comments from GoEmotions (Demszky et al. 2020, CC BY 4.0). Their valence,
  and whether they are on topic, are this project's rough guesses from the emotion labels and
  the wording.
- {{invented}} invented posts, written and rated by a language model, alone and joined into
  longer ones.
- {DIARIES}

## Rebuild and measure

{REBUILD}"""

MOOD_CARD = f"""\
# Moments of change in mood

Labels each post of a timeline as a Switch (`IS`), part of an Escalation (`IE`) or neither (`O`).

**It was trained on diary labels derived by rule, and has not been measured on CLPsych data** or on
any other social media. It is a research tool. It does not assess anyone's health or risk.

## How it works

The affect encoder, which has a card of its own, gives each post a valence and says whether it is
about the writer's mood. A hidden Markov model reads the posts that are, with the time gaps and the
writer's own baseline. A change stands only if it shows in the valence.

## Data

- {DIARIES}
- No person marked Switches or Escalations in them; a rule derives both from the ratings.

## Diaries are not social media

Every diary entry is about mood, and most posts are not. About half of the entries are lists of
feeling words, and the median gap between entries is under six hours. Most diary Switches are one
entry long, where CLPsych annotators mark a range. The model reads English only.

## Rebuild and measure

{REBUILD}"""


def fit_system(entries: Sequence[Entry], unseen_valence: Floats) -> MarkovSystem:
    """The decoder learns from the valence of unseen writers, as noisy as what it will meet."""
    rated = []
    for rows in diary_timelines(entries):
        own = [entries[row] for row in rows]
        levels = [entry.valence for entry in own]
        rated.append(RatedTimeline(as_timeline(own).posts, unseen_valence[rows], levels))
    return MarkovSystem(Decoder.fit(rated))


def main() -> None:
    arguments = trainer_parser(__doc__)
    arguments.add_argument(
        "-o", "--output", type=Path, default=SHIPPED, help="gets the folders affect and mood"
    )
    options = arguments.parse_args()
    affect, mood = options.output / "affect", options.output / "mood"
    check_destination(affect)
    check_destination(mood)
    trainer = EncoderTrainer(options.data, options.cache, options.seed)
    entries = read_diaries(options.data)
    facts = {
        "entries": len(entries),
        "writers": len({entry.writer for entry in entries}),
        "comments": len(trainer.comments),
        "invented": len(read_invented()),
        "seed": options.seed,
    }
    trained = open_model(trainer.second_stage(entries), "encoder")
    save_model(
        affect,
        kind="encoder",
        system="affect",
        files=Encoder.load(trained).files,
        card=AFFECT_CARD.format(**facts),
        settings=trained.manifest.settings,
        data_fingerprint=trained.manifest.data_fingerprint,
    )
    timelines = [as_timeline([entries[row] for row in rows]) for rows in diary_timelines(entries)]
    detector = Detector.fitted(
        fit_system(entries, trainer.unseen_valence(entries)),
        Posts(timelines, Features(EncoderSource.at(affect))),
    )
    replace(detector, card=MOOD_CARD.format(**facts), holds_encoders=False).save(mood)


if __name__ == "__main__":
    main()
