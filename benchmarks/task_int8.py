"""What int8 costs: five-fold sentence F1 with the task encoder in both precisions."""

from pathlib import Path

from cuespan.learn.encoder import Encoder
from cuespan.learn.model_folder import open_model
from cuespan.tasks.descriptions.benchmark import Experiment
from cuespan.tasks.descriptions.measures import judge, summarise
from cuespan.tasks.descriptions.systems.base import Training
from cuespan.tasks.descriptions.systems.default.reading import Reader
from cuespan.tasks.descriptions.systems.default.system import Default
from training.arguments import parser


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("encoders", type=Path, help="written by training.task_encoder")
    options = arguments.parse_args()
    trials = Experiment(options.data / "nlpsharedtasks", "development", folds=5).trials(seed=0)
    for precision in ("float", "int8"):
        reader = Reader(Encoder.load(open_model(options.encoders / precision, "encoder")))
        outcomes = []
        for trial in trials:
            system = Default.fit_with(trial.whole, Training(), reader)
            outcomes += [judge(system, example) for example in trial.tests["full"]]
        print(f"{precision}: sentence F1 {summarise(outcomes, 0)['f1']['value']:.3f}", flush=True)


if __name__ == "__main__":
    main()
