"""Turn a sentence-transformers BERT folder into an int8 CTranslate2 model, without torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from safetensors.numpy import load_file

from language.embeddings.base import ModelUnavailable

NEEDED_FILES = ("config.json", "tokenizer.json", "model.safetensors")
OPTIONAL_FILES = ("sentence_bert_config.json", "1_Pooling/config.json")

Weights = dict[str, np.ndarray]


def convert(source: Path, target: Path) -> None:
    """Write the model, its tokenizer and `pooling.json` into the empty folder `target`."""
    config = _read(source / "config.json")
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise ModelUnavailable("only BERT models run locally; serve any other through EMBEDDING_BASE_URL")
    spec = transformer_spec.TransformerEncoderModelSpec(encoder_spec(config, load_weights(source)))
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    # The encoder is given token ids, so its vocabulary only has to be of the right size.
    spec.config.unk_token = "0"
    spec.register_vocabulary([str(number) for number in range(config["vocab_size"])])
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    (target / "pooling.json").write_text(json.dumps(_pooling(source, config)))


def load_weights(source: Path) -> Weights:
    stored = load_file(source / "model.safetensors")
    return {name.removeprefix("bert."): tensor.astype(np.float32, copy=False) for name, tensor in stored.items()}


def encoder_spec(config: dict[str, Any], weights: Weights) -> transformer_spec.TransformerEncoderSpec:
    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"]
    _fill_norm(encoder.layernorm_embedding, weights, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        projections = [f"{at}.attention.self.{part}" for part in ("query", "key", "value")]
        _fill_linear(layer.self_attention.linear[0], weights, *projections)
        _fill_linear(layer.self_attention.linear[1], weights, f"{at}.attention.output.dense")
        _fill_norm(layer.self_attention.layer_norm, weights, f"{at}.attention.output.LayerNorm")
        _fill_linear(layer.ffn.linear_0, weights, f"{at}.intermediate.dense")
        _fill_linear(layer.ffn.linear_1, weights, f"{at}.output.dense")
        _fill_norm(layer.ffn.layer_norm, weights, f"{at}.output.LayerNorm")
    return encoder


def _fill_linear(spec: common_spec.LinearSpec, weights: Weights, *names: str) -> None:
    spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
    spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])


def _fill_norm(spec: common_spec.LayerNormSpec, weights: Weights, name: str) -> None:
    spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]


def _pooling(source: Path, config: dict[str, Any]) -> dict[str, Any]:
    sentence, pooling = (_read(source / name) if (source / name).exists() else {} for name in OPTIONAL_FILES)
    return {
        "max_tokens": sentence.get("max_seq_length") or config["max_position_embeddings"],
        "first_token": pooling.get("pooling_mode_cls_token", False),
    }


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_text(encoding="utf-8"))
