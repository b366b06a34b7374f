"""The names and layout of pretrained models, as far as they are known without PyTorch."""

import re
from dataclasses import dataclass
from pathlib import Path

from cuespan.errors import ModelError
from cuespan.files.json import read_json

MODULES_FILE = "modules.json"
REMEDY = "name a hub model that this machine can reach, or a folder that holds one"
WHOLE_MODEL = "copy the whole model, with its subfolders"

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_SUBFOLDER = re.compile(r"(\w[\w.-]*)?")


def is_hub_name(name: str) -> bool:
    """False for a folder. A mistyped path is an error, because it must not open a connection."""
    if Path(name).is_dir():
        return False
    if not _HUB_NAME.fullmatch(name) or Path(name.split("/")[0]).exists():
        raise ModelError(name, "no such folder")
    return True


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


@dataclass(frozen=True)
class Module:
    """A stage of a sentence-transformers model."""

    kind: str  # such as "Pooling"; another package's class keeps its whole name
    folder: str  # with its final slash, or empty for the model's own


def read_modules(name: str, file: Path | None) -> list[Module]:
    """The stages that ``file`` lists. A plain Transformers model has no such file, and none."""
    try:
        listed = [(one["type"], one["path"]) for one in read_json(file)] if file else []
        if not all(_SUBFOLDER.fullmatch(folder) for _, folder in listed):
            raise ModelError(name, "names a folder that is not directly inside it", MODULES_FILE)
        return [
            Module(re.sub(r"^sentence_transformers\..*\.", "", kind), folder and f"{folder}/")
            for kind, folder in listed
        ]
    except (KeyError, TypeError) as error:
        raise ModelError(name, "must list each module's type and path", MODULES_FILE) from error
