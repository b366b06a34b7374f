"""A model is a folder: ``model.json``, plain weight files and a card. Nothing is pickled."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from cuespan import __version__
from cuespan.errors import ModelError, PathLike, os_errors_as
from cuespan.files.atomic import atomic_folder
from cuespan.files.destination import check_replaceable

FORMAT_VERSION = 1
MANIFEST = "model.json"
CARD = "README.md"
SHIPPED = Path(__file__).parent.parent / "models"

_CHECKSUM = "checksum"

Arrays = dict[str, NDArray[Any]]
Contents = tuple[Mapping[str, bytes | Arrays], Mapping[str, Any]]  # files and settings


class Manifest(msgspec.Struct, frozen=True):
    format_version: int
    written_by: str
    kind: str
    system: str
    labels: list[str]
    settings: dict[str, Any]
    data_fingerprint: str
    files: dict[str, str]  # name to SHA-256


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    manifest: Manifest

    def read(self, name: str) -> bytes:
        """One of the model's files, checked against the manifest."""
        if name not in self.manifest.files:
            raise ModelError(self.path, f"{MANIFEST} does not list {name}")
        with os_errors_as(ModelError, self.path / name):
            content = (self.path / name).read_bytes()
        if hashlib.sha256(content).hexdigest() != self.manifest.files[name]:
            raise _wrong_checksum(self.path / name)
        return content

    def arrays(self, name: str = "weights.safetensors") -> Arrays:
        return safetensors.numpy.load(self.read(name))


def open_model(path: PathLike, kind: str | None) -> ModelFolder:
    """Open a model folder, of ``kind`` if that is given, such as "papers", "mood" or "encoder"."""
    folder = Path(path)
    with os_errors_as(ModelError, folder):
        if not folder.exists():
            raise ModelError(folder, "no such model folder")
        if not (folder / MANIFEST).is_file():
            raise ModelError(folder, f"is not a model folder (it has no {MANIFEST})")
        content = (folder / MANIFEST).read_bytes()
    try:
        version = msgspec.json.decode(content, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise ModelError(
                folder,
                f"has format version {version}, and this release reads up to {FORMAT_VERSION}",
                remedy="upgrade cuespan",
            )
        manifest = msgspec.json.decode(content, type=Manifest)
        fields = json.loads(content)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise ModelError(folder / MANIFEST, f"is damaged ({error})") from error
    if fields.get(_CHECKSUM) != _checksum(fields):
        raise _wrong_checksum(folder / MANIFEST)
    if kind not in (None, manifest.kind):
        raise ModelError(folder, f"holds a model of kind '{manifest.kind}', not '{kind}'")
    return ModelFolder(folder, manifest)


class _Versioned(msgspec.Struct):
    format_version: int


def _checksum(fields: Mapping[str, Any]) -> str:
    """Of the values, whatever the spacing and line ends. A changed setting would change answers."""
    others = {name: value for name, value in fields.items() if name != _CHECKSUM}
    return fingerprint([json.dumps(others, sort_keys=True)])


def _wrong_checksum(path: Path) -> ModelError:
    return ModelError(path, "is damaged (wrong checksum)", remedy="copy the model again")


def write_manifest(folder: Path, fields: Mapping[str, Any]) -> None:
    sealed = msgspec.json.encode({**fields, _CHECKSUM: _checksum(fields)})
    (folder / MANIFEST).write_bytes(msgspec.json.format(sealed) + b"\n")


def check_destination(path: PathLike) -> None:
    """Refuse a folder with anything but an earlier model in it. Call this before training."""
    check_replaceable(path, "a model", _own_files)


def _own_files(folder: Path) -> list[str]:
    try:
        return [MANIFEST, CARD, *json.loads((folder / MANIFEST).read_bytes())["files"]]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return []


def save_model(
    path: PathLike,
    *,
    kind: str,
    system: str,
    files: Mapping[str, bytes | Arrays],
    card: str,
    settings: Mapping[str, Any],
    data_fingerprint: str,
    labels: Iterable[str] = (),
    private: bool = False,
) -> None:
    """Write a model folder in one step. With ``private``, only its owner can read it."""
    check_destination(path)
    with atomic_folder(path) as draft:
        if private:
            draft.chmod(0o700)
        checksums = {}
        for name, content in files.items():
            if not isinstance(content, bytes):
                # safetensors writes the buffer as it lies, so a transposed view must be copied.
                content = safetensors.numpy.save({k: v.copy(order="C") for k, v in content.items()})
            (draft / name).write_bytes(content)
            checksums[name] = hashlib.sha256(content).hexdigest()
        manifest = Manifest(
            FORMAT_VERSION,
            f"cuespan {__version__}",
            kind,
            system,
            list(labels),
            dict(settings),
            data_fingerprint,
            checksums,
        )
        write_manifest(draft, json.loads(msgspec.json.encode(manifest)))
        (draft / CARD).write_bytes(card.encode())


def pack(vectors: Mapping[str, NDArray[np.float64]]) -> Arrays:
    """Weight vectors without their zeros, which is most of a hashed model."""
    arrays: Arrays = {}
    for name, vector in vectors.items():
        arrays[f"{name}.size"] = np.array([len(vector)])
        arrays[f"{name}.at"] = np.flatnonzero(vector).astype(np.int32)
        arrays[f"{name}.values"] = vector[vector != 0].astype(np.float32)
    return arrays


def unpack(arrays: Arrays) -> dict[str, NDArray[np.float64]]:
    """The inverse of ``pack``."""
    vectors = {}
    for name in (key.removesuffix(".size") for key in arrays if key.endswith(".size")):
        vectors[name] = np.zeros(arrays[f"{name}.size"][0])
        vectors[name][arrays[f"{name}.at"]] = arrays[f"{name}.values"]
    return vectors


def fingerprint(parts: Iterable[str]) -> str:
    """A short digest that tells one data set from another and reveals nothing of it."""
    digest = hashlib.sha256()
    for part in parts:
        encoded = part.encode("utf-8", "surrogatepass")
        digest.update(len(encoded).to_bytes(8, "big") + encoded)
    return digest.hexdigest()[:16]
