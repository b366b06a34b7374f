"""What context adds to the trainable default, on invented counselling dialogues.

They are model-written and model-labelled, and easier than real ones. Client turns are change talk,
sustain talk or neutral. Five folds by dialogue, with labels that use only the past.
"""

import argparse
import csv
from pathlib import Path

import cuespan

DIALOGUES = Path(__file__).with_name("labels") / "invented_dialogues.csv"
COLUMNS = {"text": "invented_text", "label": "model_label"}


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with DIALOGUES.open(encoding="utf-8", newline="") as stream:
        turns = list(csv.DictReader(stream))
    clients = [turn for turn in turns if turn["speaker"] == "client"]
    for title, data in (("client turns alone", clients), ("with the therapist's", turns)):
        report = cuespan.benchmark(
            "moments", data, columns=COLUMNS, online=True, unlabelled="context"
        )
        print("{}: {f1:.3f} [{low:.3f}, {high:.3f}]".format(title, **report.summary[0]), flush=True)


if __name__ == "__main__":
    main()
