"""Copying a pretrained encoder into a bundle, from a folder or the hub."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from cuespan.enclave.manifest import Item
from cuespan.enclave.packages import NO_LICENCE
from cuespan.errors import ModelError, os_errors_as, warn
from cuespan.files.destination import files_in
from cuespan.learn.hub import (
    MODULES_FILE,
    REMEDY,
    WHOLE_MODEL,
    first_line,
    is_hub_name,
    read_modules,
)

# A hub repository holds the same weights for several frameworks, and often code too.
_NEEDED = re.compile(r"[^/]*\.(json|txt|model|safetensors)|README\.md|(LICEN[CS]E|NOTICE)[^/]*")
_PICKLED = re.compile(r"pytorch_model[^/]*\.bin")
_CARD_LICENCE = re.compile(r"\A---\s*\n(?:(?!---).*\n)*?license:\s*(?:- )?[\"']?([\w.+-]+)")


def encoder_folder_name(name: str) -> str:
    return name.split("/")[-1] if is_hub_name(name) else Path(name).resolve().name


def copy_encoder(name: str, folder: Path) -> list[Item]:
    folder.mkdir(parents=True)
    if is_hub_name(name):
        shown, version = name, _download(name, folder)
    else:
        shown, version = folder.name, ""
        with os_errors_as(ModelError, name):
            found = [*Path(name).glob("*"), *Path(name).glob("*/*")]
            files = [file.relative_to(name).as_posix() for file in found if file.is_file()]
        _copy(name, files, Path(name).joinpath, folder)
    card = folder / "README.md"
    stated = card.exists() and _CARD_LICENCE.match(card.read_text("utf-8-sig", "replace"))
    licence = stated[1] if stated else NO_LICENCE
    return [Item(folder / file, shown, version, licence) for file in sorted(files_in(folder))]


def _copy(name: str, files: Collection[str], fetch: Callable[[str], Path], folder: Path) -> None:
    """The model's own files, and the folders of its pooling and other modules."""
    modules = read_modules(name, fetch(MODULES_FILE) if MODULES_FILE in files else None)
    places = dict.fromkeys(["", *(module.folder for module in modules)])
    needed = [file for place in places for file in _needed(name, files, place)]
    body = modules[0].folder if modules else ""
    if not any(re.fullmatch(rf"{re.escape(body)}[^/]*\.(safetensors|bin)", f) for f in needed):
        raise ModelError(name, "is not a Transformers model (it has no weights)")
    if f"{body}config.json" not in needed:
        raise ModelError(name, "is not a Transformers model (it has no config.json)")
    for module in modules:
        if module.kind in ("Pooling", "Dense") and f"{module.folder}config.json" not in needed:
            raise ModelError(name, f"lacks {module.folder}config.json", remedy=WHOLE_MODEL)
    for file in needed:
        (folder / file).parent.mkdir(exist_ok=True)
        shutil.copyfile(fetch(file), folder / file)


def _needed(name: str, files: Collection[str], place: str) -> list[str]:
    here = [file.removeprefix(place) for file in files if file.startswith(place)]
    needed = [place + file for file in here if _NEEDED.fullmatch(file)]
    pickled = [place + file for file in here if _PICKLED.fullmatch(file)]
    if not pickled or any(file.endswith(".safetensors") for file in needed):
        return needed
    warn(f"{name} has its weights only as a pickle ({pickled[0]}), which reviewers may refuse")
    return needed + pickled


def _download(name: str, folder: Path) -> str:
    """Returns the revision."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    import huggingface_hub

    with tempfile.TemporaryDirectory(dir=folder.parent) as cache:
        try:
            model = huggingface_hub.model_info(name)
            download = partial(huggingface_hub.hf_hub_download, revision=model.sha, cache_dir=cache)
            files = [sibling.rfilename for sibling in model.siblings or ()]
            _copy(name, files, lambda file: Path(download(name, file)), folder)
        except ModelError:
            raise
        except Exception as error:  # The hub client raises many unrelated kinds.
            cause = f"cannot be fetched ({first_line(error)})"
            raise ModelError(name, cause, remedy=REMEDY) from error
    return model.sha or ""
