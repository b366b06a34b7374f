"""Rebuild the hashes by which a benchmark knows the texts that the affect encoder has seen."""

from pathlib import Path

import numpy as np

from cuespan.learn.model_folder import fingerprint, save_model
from cuespan.tasks.posts.overlap import AFFECT_TEXTS, KIND, MIN_WORDS, text_hashes
from training.affect_data import read_comments
from training.arguments import parser
from training.mood_data import read_diaries

CARD = f"""\
# Texts that the affect encoder has seen

A 48-bit hash of each public text of {MIN_WORDS} or more words that the shipped affect encoder was
trained on. `cuespan mood benchmark` and `train` warn when they are asked to score such texts.

- **Sources:** the diaries of SemEval-2026 Task 2 (CC0), and comments from GoEmotions
  (Demszky et al., 2020; CC BY 4.0).
- **Rebuild:** `python -m training.affect_texts`, whenever the encoder's data changes.
"""


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("-o", "--output", type=Path, default=AFFECT_TEXTS)
    options = arguments.parse_args()
    texts = [entry.text for entry in read_diaries(options.data)]
    texts += [comment.text for comment in read_comments(options.data)]
    save_model(
        options.output,
        kind=KIND,
        system="affect-texts",
        files={"weights.safetensors": {"hashes": np.unique(text_hashes(texts))}},
        card=CARD,
        settings={},
        data_fingerprint=fingerprint(texts),
    )


if __name__ == "__main__":
    main()
