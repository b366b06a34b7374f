"""An encoder that a user names gives what it was trained to give, or one clear line."""

import json
import string
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from tiny import tiny_checkpoint

from cuespan import CuespanError, CuespanWarning
from cuespan.enclave.encoders import copy_encoder
from cuespan.learn.cache import VectorCache
from cuespan.learn.checkpoint import Checkpoint
from cuespan.learn.encoder import Encoder
from cuespan.learn.finetune import Network, export
from cuespan.learn.pretrained import sentence_encoder
from cuespan.learn.vectors import Chunker, Vectorizer
from cuespan.tasks.posts.encoders import features_with

WORDS = ["paris", "query", "rain", "again", "today"]
TEXT = "rain again in paris today"
SMALL = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": 200}


@pytest.fixture
def folder(tmp_path):
    return tiny_checkpoint(tmp_path / "tiny", WORDS)


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(content), encoding="utf-8")


def replace_body(folder, config, kind=transformers.AutoModel):
    torch.manual_seed(0)
    body = kind.from_config(config).eval()
    body.save_pretrained(folder)
    return body


def add_modules(folder, pooling, *kinds, prompt=None):
    """Makes it a sentence-transformers model."""
    kinds = ["Transformer", "Pooling", *kinds]
    modules = [
        {"type": f"sentence_transformers.models.{kind}", "path": f"{n}_{kind}" if n else ""}
        for n, kind in enumerate(kinds)
    ]
    write(folder / "modules.json", modules)
    write(folder / "1_Pooling/config.json", {"word_embedding_dimension": 16, **pooling})
    if prompt:
        settings = {"prompts": {"query": prompt}, "default_prompt_name": "query"}
        write(folder / "config_sentence_transformers.json", settings)


def add_dense(folder, **settings):
    weights = {"linear.weight": torch.randn(5, 16), "linear.bias": torch.randn(5)}
    write(folder / "2_Dense/config.json", {"in_features": 16, "out_features": 5, **settings})
    save_file(weights, folder / "2_Dense/model.safetensors")
    return weights.values()


def states(folder, text, body=None):
    tokens = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    with torch.no_grad():
        body = body or transformers.AutoModel.from_pretrained(folder)
        return body(input_ids=tokens["input_ids"]).last_hidden_state[0]


def saved_copy(folder):
    return Encoder(*sentence_encoder(str(folder)).files.values())


def assert_gives(encoder, text, expected):
    (vector,) = Vectorizer(encoder, "").vectors([text])
    np.testing.assert_allclose(vector, expected / expected.norm(), atol=1e-5)


def refusal(folder):
    with pytest.raises(CuespanError) as caught:
        sentence_encoder(str(folder))
    return str(caught.value)


def test_a_sliding_window_holds_at_every_length(folder):
    ids = dict.fromkeys((f"{t}_token_id" for t in ("pad", "bos", "eos", "cls", "sep")), 0)
    config = transformers.ModernBertConfig(
        **SMALL, **ids, intermediate_size=32, local_attention=64, initializer_range=0.5
    )
    body, encoder = replace_body(folder, config), saved_copy(folder)
    for length in (3, 40, 200):
        text = " ".join(np.random.default_rng(0).choice(list(string.ascii_lowercase), length))
        assert_gives(encoder, text, states(folder, text, body).mean(0))


def test_a_network_that_tracing_changes_is_refused(folder):
    class Branching(Network):
        def heads(self, states, mask):
            return {"vector": states.mean(1) if states.shape[1] > 20 else states[:, 0]}

    with pytest.raises(CuespanError, match=r"other values as ONNX .* 9 tokens"):
        export(Branching(str(folder), 64, seed=0), int8=True)


def test_a_step_that_onnx_lacks_gives_one_line_and_no_dump(folder, capfd):
    class Differencing(Network):
        def heads(self, states, mask):
            return {"vector": states.diff(dim=1).mean(1)}

    with pytest.raises(CuespanError, match="cannot be converted to ONNX"):
        export(Differencing(str(folder), 16, seed=0), int8=False)
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("cased", [True, False])
@pytest.mark.parametrize("kept", ["vocab.txt", "tokenizer.json", "a config without casing"])
def test_casing_is_found_without_a_setting(tmp_path, cased, kept):
    folder = tiny_checkpoint(tmp_path, [*WORDS, "Paris" if cased else "URL"])
    saved = json.loads((folder / "tokenizer.json").read_text("utf-8"))
    for name in ("tokenizer.json", "tokenizer_config.json"):
        (folder / name).unlink()
    if kept == "tokenizer.json":
        saved["normalizer"]["lowercase"] = not cased
        write(folder / kept, saved)
    else:
        (folder / "vocab.txt").write_text("\n".join(saved["model"]["vocab"]), encoding="utf-8")
    if kept == "a config without casing":
        write(folder / "tokenizer_config.json", {"model_max_length": 128})
    tokens = Network(str(folder), 16, seed=0).tokenizer.encode("Paris").tokens
    assert tokens[1:-1] == ["Paris" if cased else "paris"]


def test_stated_lower_casing_of_a_cased_vocabulary_is_kept_with_a_warning(tmp_path):
    folder = tiny_checkpoint(tmp_path, [*WORDS, "Paris"])
    with pytest.warns(CuespanWarning, match="vocabulary has capitals"):
        assert "paris" in Network(str(folder), 16, seed=0).tokenizer.encode("Paris").tokens


def test_sentence_transformers_own_lower_casing_is_used(folder):
    write(folder / "tokenizer_config.json", {"do_lower_case": False})
    add_modules(folder, {})
    write(folder / "sentence_bert_config.json", {"do_lower_case": True})
    assert "paris" in Network(str(folder), 16, seed=0).tokenizer.encode("Paris").tokens


@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda s: s[0]),
        ({"pooling_mode": "lasttoken"}, lambda s: s[-1]),
        ({"pooling_mode": "weightedmean"}, lambda s: torch.arange(1.0, len(s) + 1) @ s),
        (
            {"pooling_mode": ["mean_sqrt_len_tokens", "max"]},
            lambda s: torch.cat([s.sum(0) / len(s) ** 0.5, s.amax(0)]),
        ),
    ],
)
def test_its_own_pooling_is_used(folder, pooling, pool):
    add_modules(folder, pooling)
    assert_gives(saved_copy(folder), TEXT, pool(states(folder, TEXT)))


@pytest.mark.parametrize("pooled_from", [0, 3])
def test_a_saved_copy_keeps_its_prompt(folder, pooled_from):
    add_modules(folder, {"include_prompt": not pooled_from}, prompt="query: ")
    encoder = saved_copy(folder)
    assert_gives(encoder, TEXT, states(folder, f"query: {TEXT}")[pooled_from:].mean(0))
    assert not Vectorizer(encoder, "").vectors([" "]).any()


def test_every_chunk_has_the_prompt_and_fits_the_models_own_length(folder):
    add_modules(folder, {}, prompt="query: ")
    write(folder / "sentence_bert_config.json", {"max_seq_length": 10})
    encoder = saved_copy(folder)
    chunk = encoder.tokenizer.encode("query: " + "rain " * 6).ids
    assert list(Chunker(encoder).chunks("rain " * 18)) == [chunk] * 3


def test_prompts_with_no_default_get_a_warning(folder):
    add_modules(folder, {})
    write(folder / "config_sentence_transformers.json", {"prompts": {"query": "q: ", "doc": ""}})
    with pytest.warns(CuespanWarning, match=r"none of its prompts \(query\)"):
        assert saved_copy(folder).prompt == ""


def test_dense_layers_and_the_prompt_survive_a_bundle(folder, tmp_path):
    add_modules(folder, {"pooling_mode": "cls"}, "Dense", "Normalize", prompt="query: ")
    weight, bias = add_dense(folder)
    write(folder / "onnx/config.json", {})
    copy = tmp_path / "bundle"
    listed = {item.file.relative_to(copy).as_posix() for item in copy_encoder(str(folder), copy)}
    assert "2_Dense/model.safetensors" in listed
    assert "onnx/config.json" not in listed
    expected = torch.tanh(weight @ states(folder, f"query: {TEXT}")[0] + bias)
    assert_gives(saved_copy(copy), TEXT, expected)


def test_the_cache_tells_poolings_and_prompts_apart(folder, tmp_path):
    def cached():
        cache = VectorCache(tmp_path / "cache")
        source = features_with(str(folder), cache).vector_source
        return tuple(cache.vectors(Vectorizer(source.encoder, source.identity), [TEXT])[0])

    seen = {cached()}
    for prompt in (None, "query: "):
        add_modules(folder, {"pooling_mode": "cls"}, prompt=prompt)
        seen.add(cached())
    assert len(seen) == 3


@pytest.mark.parametrize(("status", "warnings"), [(404, 0), (503, 1)])
def test_only_an_unanswered_request_gets_a_warning(folder, monkeypatch, recwarn, status, warnings):
    def download(name, path):
        cause = OSError()
        cause.response = SimpleNamespace(status_code=status)
        raise huggingface_hub.errors.LocalEntryNotFoundError("") from cause

    monkeypatch.setattr("cuespan.learn.checkpoint.is_hub_name", lambda name: True)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda name, path: None)
    Checkpoint(str(folder)).load(causal=False)
    assert sum("cannot be reached" in str(caught.message) for caught in recwarn) == warnings


T5 = transformers.T5Config(vocab_size=200, d_model=16, d_kv=8, d_ff=16, num_layers=1, num_heads=2)
GPT2 = transformers.GPT2Config(**SMALL)
VIT = transformers.ViTConfig(hidden_size=16, num_hidden_layers=1, num_attention_heads=2)


@pytest.mark.parametrize(
    ("config", "what"), [(T5, "an encoder-decoder"), (GPT2, "a decoder"), (VIT, "made for other")]
)
def test_a_model_that_is_no_text_encoder_is_refused(folder, config, what):
    replace_body(folder, config)
    assert f"is not a text encoder: {config.model_type} is {what}" in refusal(folder)
    with pytest.raises(CuespanError, match="is not a text encoder"):
        Network(str(folder), 16, seed=0)


def test_the_encoder_half_of_t5_works_as_a_sentence_model(folder):
    body = replace_body(folder, T5, transformers.AutoModelForTextEncoding)
    pieces = ["<pad>", "</s>", "<unk>", "▁", *string.ascii_lowercase]
    vocabulary = [(piece, -1.0) for piece in pieces]
    transformers.T5Tokenizer(vocab=vocabulary, extra_ids=0).save_pretrained(folder)
    add_modules(folder, {})
    assert_gives(saved_copy(folder), TEXT, states(folder, TEXT, body).mean(0))


def test_a_decoder_works_with_a_pooling_of_its_own(folder):
    body = replace_body(folder, GPT2)
    add_modules(folder, {"pooling_mode": "lasttoken"})
    assert_gives(saved_copy(folder), TEXT, states(folder, TEXT, body)[-1])


def drop_a_weight(folder):
    weights = load_file(folder / "model.safetensors")
    kept = {name: value.clone() for name, value in weights.items() if "query" not in name}
    (folder / "model.safetensors").unlink()
    save_file(kept, folder / "model.safetensors")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "1_Pooling/config.json").unlink(), "lacks 1_Pooling/config"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "has no vocabulary"),
        (drop_a_weight, "lacks weights that bert needs"),
        (lambda folder: add_modules(folder, {}, "LSTM"), "cannot run its LSTM module"),
        (lambda folder: add_modules(folder, {"pooling_mode": "x"}), "unknown pooling mode"),
        (lambda folder: add_modules(folder, {}, prompt="a " * 200), "leaves no room"),
        (lambda folder: add_dense(folder, activation_function="own.GELU"), "with own.GELU"),
        (lambda folder: write(folder / "modules.json", [{}]), "each module's type and path"),
        (
            lambda folder: write(folder / "modules.json", [{"type": "", "path": "../other"}]),
            "not directly inside it",
        ),
    ],
)
def test_what_cannot_be_run_as_it_was_trained_is_refused(folder, damage, message):
    add_modules(folder, {}, "Dense")
    add_dense(folder)
    damage(folder)
    assert message in refusal(folder)
