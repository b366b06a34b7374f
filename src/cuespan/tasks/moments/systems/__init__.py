"""Systems that find moments of change. A new one is a class and a line here."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from cuespan.errors import ModelError, PathLike
from cuespan.learn.model_folder import SHIPPED

if TYPE_CHECKING:
    from cuespan.learn.model_folder import ModelFolder
    from cuespan.tasks.moments.systems.base import MoodSystem

DEFAULT_MODEL = SHIPPED / "mood"

# Module and class, imported on use: the command line lists these names, and must start fast.
SYSTEMS = {
    "default": "default:Default",
    "majority": "published.baselines:Majority",
    "tfidf": "published.baselines:TfIdf",
    "bert-focal": "published.baselines:BertFocal",
    "uos": "published.teams:UoS",
    "wresearch": "published.teams:WResearch",
    "wwbp": "published.teams:WWBP",
    "uarizona": "published.teams:UArizona",
    "iiith": "published.teams:IIITH",
    "lama": "published.teams:LAMA",
    "blue": "published.teams:BLUE",
    "nlp-uned": "published.teams:NlpUned",
    "uottawa": "published.teams:UOttawa",
    "bilstm": "published.teams:BiLSTM",
}
# These can be loaded, but do not learn from labels.
_NOT_TRAINABLE = {"markov": "markov:MarkovSystem"}


def system_class(name: str) -> "type[MoodSystem]":
    found: type[MoodSystem] = resolve_name(f"{__name__}.{(SYSTEMS | _NOT_TRAINABLE)[name]}")
    return found


def system_in(folder: "ModelFolder") -> "MoodSystem":
    name = folder.manifest.system
    if name not in SYSTEMS | _NOT_TRAINABLE:
        raise ModelError(
            folder.path, f"needs the unknown system '{name}'", remedy="upgrade cuespan"
        )
    return system_class(name).load(folder)


def load_system(path: PathLike | None = None) -> "MoodSystem":
    """The model in a folder, or the shipped one."""
    from cuespan.learn.model_folder import open_model
    from cuespan.tasks.moments.systems.base import KIND

    return system_in(open_model(DEFAULT_MODEL if path is None else path, KIND))
