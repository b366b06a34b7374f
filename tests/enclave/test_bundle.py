import csv
import hashlib
import json
import os
import re
import subprocess
import sys
from email import message_from_string
from types import SimpleNamespace

import pytest

from cuespan.enclave import wheels
from cuespan.enclave.packages import licence
from cuespan.files.archive import zipped


def write_wheel(folder, name, *needs, tag="py3-none-any", fields="License-Expression: MIT\n"):
    about = f"Metadata-Version: 2.4\nName: {name}\nVersion: 1.0\n{fields}"
    about += "".join(f"Requires-Dist: {need}\n" for need in needs)
    members = {"METADATA": about, "WHEEL": f"Wheel-Version: 1.0\nTag: {tag}\n", "RECORD": ""}
    path = folder / f"{name}-1.0-{tag}.whl"
    path.write_bytes(zipped({f"{name}-1.0.dist-info/{key}": members[key] for key in members}))
    return path


@pytest.fixture
def index(tmp_path, monkeypatch):
    """A folder of invented wheels is all that pip can see, and cuespan itself is one of them."""
    folder = tmp_path / "index"
    folder.mkdir()
    write_wheel(folder, "shell", 'colours; os_name == "nt"', 'drivers; sys_platform == "linux"')
    for name in ("colours", "backport", "tensors"):
        write_wheel(folder, name)
    write_wheel(folder, "drivers", tag="py3-none-manylinux2014_x86_64")
    for tag in ("cp311-abi3-win_amd64", "cp311-abi3-manylinux_2_27_x86_64"):
        write_wheel(folder, "native", tag=tag, fields="")
    write_wheel(folder, "native", tag="cp311-abi3-manylinux_2_39_x86_64")
    needs = ["shell", "native", 'backport; python_version < "3.13"', 'tensors; extra == "train"']
    fields = "License-Expression: Apache-2.0\nProvides-Extra: train\n"
    monkeypatch.setattr(
        wheels, "write_own_wheel", lambda to: write_wheel(to, "cuespan", *needs, fields=fields)
    )
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", folder.as_uri())
    return folder


@pytest.fixture
def encoder(tmp_path):
    folder = tmp_path / "my-encoder"
    folder.mkdir()
    for name in ("config.json", "model.safetensors", "pytorch_model.bin", "train.py"):
        (folder / name).write_bytes(b"{}")
    (folder / "README.md").write_bytes(b"---\r\nlanguage: en\r\nlicense: mit\r\n---\r\n")
    return folder


def manifest(bundle):
    with (bundle / "manifest.csv").open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize(
    ("options", "expected", "native"),
    [
        ("--platform windows --python-version 3.13", "colours", "win_amd64"),
        ("--platform Linux --python-version 3.12 --extras train", "backport drivers tensors", "27"),
    ],
)
def test_wheels_are_those_of_the_target(cuespan, index, tmp_path, options, expected, native):
    bundle = tmp_path / "my bundle; #1 [é] 100%"
    outcome = cuespan("bundle", "-o", bundle, *options.split())
    assert outcome.status == 0
    assert outcome.err.endswith("no licence is stated by native\n")
    rows = {row["name"]: row for row in manifest(bundle)}
    assert set(rows) == {"cuespan", "shell", "native", *expected.split()}
    assert native in rows["native"]["file"]
    assert (rows["shell"]["version"], rows["shell"]["licence"]) == ("1.0", "MIT")
    for row in rows.values():
        assert row["sha256"] == hashlib.sha256((bundle / row["file"]).read_bytes()).hexdigest()
    instructions = (bundle / "INSTALL.md").read_text(encoding="utf-8")
    assert f"cpython-{options.split()[3]}.*" in instructions
    assert ("Scripts" in instructions) == ("windows" in options)


def test_a_gap_that_pip_leaves_is_found(cuespan, index, tmp_path, monkeypatch):
    monkeypatch.setattr(wheels, "_PIP_ELSEWHERE", wheels._PIP_ELSEWHERE.replace("**there", ""))
    write_wheel(index, "shell", f'colours; os_name != "{os.name}"')
    other = "linux" if os.name == "nt" else "windows"
    outcome = cuespan("bundle", "-o", tmp_path / "bundle", "--platform", other)
    assert outcome.status == 2
    assert "pip left out colours" in outcome.err
    assert not (tmp_path / "bundle").exists()


def test_verify_names_every_fault_and_a_failed_run_keeps_the_bundle(
    cuespan, index, encoder, tmp_path
):
    bundle = tmp_path / "bundle"
    assert cuespan("bundle", "-o", bundle, "--encoder", encoder, "--extras", "train").status == 0
    copied = {row["file"]: row["licence"] for row in manifest(bundle) if "encoder" in row["name"]}
    names = ("README.md", "config.json", "model.safetensors")
    assert copied == {f"encoders/my-encoder/{name}": "mit" for name in names}

    (index / "shell-1.0-py3-none-any.whl").unlink()
    failed = cuespan("bundle", "-o", bundle)
    assert (failed.status, failed.err.count("\n")) == (2, 1)
    assert "No matching distribution found for shell" in failed.err
    (bundle / ".DS_Store").touch()
    assert cuespan("bundle", "--verify", bundle).status == 0

    (bundle / "encoders/my-encoder/config.json").write_bytes(b"[]")
    (bundle / "wheels/shell-1.0-py3-none-any.whl").unlink()
    (bundle / "wheels/stray.whl").touch()
    outcome = cuespan("bundle", "--verify", bundle)
    assert outcome.status == 1
    assert re.findall(r"([\w.-]+): (?:is|has) (\w+)", outcome.err) == [
        ("config.json", "changed"),
        ("shell-1.0-py3-none-any.whl", "missing"),
        ("stray.whl", "not"),
    ]
    assert "stray.whl, which is not part of a bundle" in cuespan("bundle", "-o", bundle).err
    (bundle / "SHA256SUMS").write_bytes(b"0123")
    assert "SHA256SUMS: line 1: is damaged" in cuespan("bundle", "--verify", bundle).err


def test_a_hub_encoder_comes_with_its_revision(cuespan, index, encoder, tmp_path, monkeypatch):
    (encoder / "model.safetensors").unlink()
    files = [*(file.name for file in encoder.iterdir()), "onnx/config.json"]
    model = SimpleNamespace(sha="abc123", siblings=[SimpleNamespace(rfilename=f) for f in files])
    hub = SimpleNamespace(
        model_info=lambda name: model, hf_hub_download=lambda name, file, **_: encoder / file
    )
    monkeypatch.setitem(sys.modules, "huggingface_hub", hub)
    outcome = cuespan("bundle", "-o", tmp_path / "bundle", "--encoder", "invented/old")
    assert "only as a pickle" in outcome.err
    assert "only with the [train] extra" in outcome.err
    rows = [row for row in manifest(tmp_path / "bundle") if row["name"] == "invented/old"]
    assert [(row["file"], row["version"]) for row in rows] == [
        (f"encoders/old/{name}", "abc123")
        for name in ("README.md", "config.json", "pytorch_model.bin")
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "give -o DIR"),
        ("-o new --python-version 3.9", "how to carry it in"),
        ("-o new --python-version latest", "such as 3.12"),
        ("-o new --extras gpu", "no extra 'gpu'"),
        ("-o new --encoder ./mistyped", "no such folder"),
        ("-o new --encoder=", "needs a name or a folder"),
        ("-o new --encoder index", "has no weights"),
        ("-o new --encoder one/bert --encoder other/bert", "would both be encoders/bert"),
        ("-o index", "which is not part of a bundle"),
        ("--verify index", "is not a bundle"),
        ("--verify index -o new", "takes no other option"),
    ],
)
def test_a_wrong_call_writes_nothing(cuespan, index, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    outcome = cuespan("bundle", *options.split())
    assert outcome.status == 2
    assert cause in outcome.err.splitlines()[-1]
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("License-Expression: MIT\nLicense: other", "MIT"),
        ("License: BSD-3-Clause", "BSD-3-Clause"),
        ("License: UNKNOWN\nClassifier: License :: OSI Approved :: MIT License", "MIT License"),
        ("License: Copyright\n  and all its text\nClassifier: License :: Freeware", "Freeware"),
        ("Name: silent", "not stated"),
    ],
)
def test_licences_are_read_from_any_field(fields, expected):
    assert licence(message_from_string(fields)) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="follows the instructions for Linux")
def test_a_fresh_environment_installs_from_a_real_bundle(cuespan, examples, tmp_path):
    bundle = tmp_path / "bundle"
    outcome = cuespan("bundle", "-o", bundle)
    if "does not answer" in outcome.err and not os.environ.get("CI"):
        pytest.skip("needs a package index")
    assert outcome.status == 0, outcome.err
    (script,) = re.findall(r"```sh\n(.*?)```", (bundle / "INSTALL.md").read_text("utf-8"), re.S)
    script = re.sub(r"(?m)^python3\.\d+", sys.executable, script)
    bare = {"PATH": os.defpath, "PIP_CONFIG_FILE": os.devnull, "PIP_NO_COMPILE": "0"}

    def run(*command):
        done = subprocess.run(command, cwd=bundle, env=bare, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert "not installed (no onnx, torch" in run("sh", "-ec", script)
    installed = tmp_path / "cuespan-env/bin/cuespan"
    paper = run(installed, "papers", "extract", examples / "overview.pdf", "--format", "jsonl")
    assert "missing" in json.loads(paper)["description"]["text"]
    assert "Switch" in run(installed, "mood", "detect", examples / "timelines.csv")
    assert "match" in run(installed, "bundle", "--verify", ".")
