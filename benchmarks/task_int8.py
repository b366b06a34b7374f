"""What int8 costs: five-fold sentence F1 with the task encoder in both precisions."""

from pathlib import Path
from unittest.mock import patch

import cuespan
from cuespan.learn.encoder import Encoder
from cuespan.learn.model_folder import open_model
from cuespan.tasks.descriptions.systems.default import system
from cuespan.tasks.descriptions.systems.default.reading import Reader
from training.arguments import parser


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("encoders", type=Path, help="written by training.task_encoder")
    options = arguments.parse_args()
    corpus = options.data / "nlpsharedtasks"
    for precision in ("float", "int8"):
        reader = Reader(Encoder.load(open_model(options.encoders / precision, "encoder")))
        with patch.object(system, "_shipped_reader", return_value=reader):
            report = cuespan.benchmark("descriptions", corpus, split="development")
        print(f"{precision}: sentence F1 {report.summary[0]['f1']:.3f}", flush=True)


if __name__ == "__main__":
    main()
