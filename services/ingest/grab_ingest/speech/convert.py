"""Converts Whisper from the layout of Transformers to CTranslate2's, with NumPy alone."""

import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from grab_shared.errors import ModelError
from grab_shared.vectors import Floats

Weights = Callable[[str], Floats]


def convert(files: list[Path], into: Path) -> None:
    """For a process of its own, in which torch can't be imported afterwards."""
    sys.modules.setdefault("torch", None)  # type: ignore[arg-type]  # the specs import it if they can
    from safetensors import SafetensorError, safe_open

    config, generation, tokenizer, checkpoint = files
    try:
        shape, habits = json.loads(config.read_bytes()), json.loads(generation.read_bytes())
        with safe_open(checkpoint, "numpy") as file:
            spec = _network(shape, lambda name: file.get_tensor(f"model.{name}").astype(np.float32, copy=False))
        spec.register_vocabulary(_vocabulary(json.loads(tokenizer.read_bytes()), shape["vocab_size"]))
        spec.config.suppress_ids = habits.get("suppress_tokens") or []
        spec.config.suppress_ids_begin = habits.get("begin_suppress_tokens") or []
        spec.config.lang_ids = sorted(habits.get("lang_to_id", {}).values())
        spec.config.alignment_heads = habits.get("alignment_heads") or _upper_heads(shape)
        spec.validate()
    except (OSError, SafetensorError, LookupError, TypeError, ValueError) as error:
        raise ModelError(
            f"{checkpoint.parent} does not hold a Whisper model as Transformers saves it ({error!r}). "
            "Check GRAB_SPEECH_MODEL and GRAB_SPEECH_WEIGHTS."
        ) from None
    spec.optimize(quantization="int8")
    spec.save(str(into))
    shutil.copyfile(tokenizer, into / "tokenizer.json")
    (into / "preprocessor_config.json").write_text(json.dumps({"feature_size": shape["num_mel_bins"]}))


def _network(shape: dict[str, Any], weights: Weights) -> Any:
    from ctranslate2.specs import WhisperSpec

    spec = WhisperSpec(
        shape["encoder_layers"],
        shape["encoder_attention_heads"],
        shape["decoder_layers"],
        shape["decoder_attention_heads"],
    )

    def linear(part: Any, *names: str) -> None:
        """Several are stacked into one. Whisper's keys have no bias."""
        matrices = [weights(f"{name}.weight") for name in names]
        biases = [
            np.zeros(len(matrix), np.float32) if name.endswith("k_proj") else weights(f"{name}.bias")
            for name, matrix in zip(names, matrices, strict=True)
        ]
        part.weight, part.bias = np.concatenate(matrices), np.concatenate(biases)

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = weights(f"{name}.weight"), weights(f"{name}.bias")

    def attention(part: Any, name: str, *stacks: str) -> None:
        norm(part.layer_norm, f"{name}_layer_norm")
        for stack, letters in zip(part.linear[:-1], stacks, strict=True):
            linear(stack, *(f"{name}.{letter}_proj" for letter in letters))
        linear(part.linear[-1], f"{name}.out_proj")

    for side, tower in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        tower.position_encodings.encodings = weights(f"{side}.embed_positions.weight")
        norm(tower.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(tower.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", "qkv")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "kv")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights("decoder.embed_tokens.weight")
    return spec


def _vocabulary(tokenizer: dict[str, Any], size: int) -> list[str]:
    """Older tokenizers leave out the timestamps, which come last."""
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)[:size]
    return tokens + [f"<|{step / 50:.2f}|>" for step in range(size - len(tokens))]


def _upper_heads(shape: dict[str, Any]) -> list[tuple[int, int]]:
    """For a model that doesn't say which of its heads follow the sound."""
    layers, heads = shape["decoder_layers"], shape["decoder_attention_heads"]
    return [(layer, head) for layer in range(layers // 2, layers) for head in range(heads)]
