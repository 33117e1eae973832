"""SigLIP's text encoder in NumPy. Importing torch and transformers takes longer than a search."""

import json
import string
from collections.abc import Sequence
from pathlib import Path

import ml_dtypes  # noqa: F401  Lets NumPy hold weights that were saved as bfloat16.
import numpy as np
from safetensors import SafetensorError, safe_open
from scipy.special import softmax
from sentencepiece import SentencePieceProcessor

from egolake.core.errors import EgolakeError
from egolake.core.runs import in_blocks, unit_rows

PREFIX = "text_model."
DEFAULTS = {"num_hidden_layers": 12, "num_attention_heads": 12, "layer_norm_eps": 1e-6}
"""What transformers assumes where config.json says nothing."""
BATCH = 16
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


class TextEncoder:
    """Turns phrases into unit vectors, to compare with the embeddings of photos."""

    def __init__(self, folder: Path) -> None:
        self._problem = EgolakeError(f"{folder} does not hold a SigLIP model.")
        try:
            config = json.loads((folder / "config.json").read_bytes())
            if config["model_type"] != "siglip":
                raise self._problem
            self._config = DEFAULTS | config.get("text_config", {})
            self._tokenizer = SentencePieceProcessor(str(folder / "spiece.model"))
            with safe_open(folder / "model.safetensors", "numpy") as file:
                self._weights = {
                    name.removeprefix(PREFIX): file.get_tensor(name).astype(np.float32, copy=False)
                    for name in file.keys()  # noqa: SIM118  It is not a dict.
                    if name.startswith(PREFIX)
                }
        except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
            raise self._problem from error

    def embed(self, phrases: Sequence[str]) -> np.ndarray:
        try:
            tokens = np.array([self.tokens(phrase) for phrase in phrases])
            return unit_rows(in_blocks(self._encode, tokens, BATCH))
        except KeyError as error:
            raise self._problem from error

    def tokens(self, phrase: str) -> list[int]:
        """Padded to the full length, as in training. The output is read at the last position."""
        length = len(self._weights["embeddings.position_embedding.weight"])
        ids = self._tokenizer.encode(plain_words(phrase))[: length - 1]
        return ids + [self._tokenizer.eos_id()] * (length - len(ids))

    def _encode(self, tokens: np.ndarray) -> np.ndarray:
        states = self._weights["embeddings.token_embedding.weight"][tokens]
        states += self._weights["embeddings.position_embedding.weight"]
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layers.{number}"
            states += self._attend(f"{layer}.self_attn", self._norm(f"{layer}.layer_norm1", states))
            wide = self._linear(f"{layer}.mlp.fc1", self._norm(f"{layer}.layer_norm2", states))
            states += self._linear(f"{layer}.mlp.fc2", _gelu(wide))
        return self._linear("head", self._norm("final_layer_norm", states[:, -1]))

    def _attend(self, name: str, states: np.ndarray) -> np.ndarray:
        by_head = (*states.shape[:2], self._config["num_attention_heads"], -1)
        query, key, value = (
            self._linear(f"{name}.{part}_proj", states).reshape(by_head).swapaxes(1, 2)
            for part in "qkv"
        )
        mixed = softmax(query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5, axis=-1) @ value
        return self._linear(f"{name}.out_proj", mixed.swapaxes(1, 2).reshape(states.shape))

    def _linear(self, name: str, states: np.ndarray) -> np.ndarray:
        rows = states.reshape(-1, states.shape[-1]) @ self._weights[f"{name}.weight"].T
        return rows.reshape(*states.shape[:-1], -1) + self._weights[f"{name}.bias"]

    def _norm(self, name: str, states: np.ndarray) -> np.ndarray:
        spread = np.sqrt(states.var(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        standard = (states - states.mean(axis=-1, keepdims=True)) / spread
        return standard * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]


def plain_words(phrase: str) -> str:
    """The text as the model reads it: in lower case, without punctuation."""
    return " ".join(phrase.lower().translate(_NO_PUNCTUATION).split())


def _gelu(values: np.ndarray) -> np.ndarray:
    inner = (2 / np.pi) ** 0.5 * values * (1 + 0.044715 * values * values)
    return 0.5 * values * (1 + np.tanh(inner))
