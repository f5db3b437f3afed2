"""The forward pass of ESM-2, arranged for a CPU: 8-bit matrix products and packed sequences."""

import json
from collections.abc import Sequence
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from varsleuth.proteins import AMINO_ACIDS

# ESM-2 was trained with 12% of its inputs zeroed, and scales unmasked input down to match.
_UNMASKED_SCALE = 0.88
# Padding a batch to a multiple of this keeps down the number of kernels that oneDNN compiles.
_ROW_MULTIPLE = 32


def _quantise(x: Tensor) -> tuple[Tensor, Tensor]:
    """Return each row as unsigned bytes about 128, and the row's scale."""
    scale = x.abs().amax(1, keepdim=True).clamp_min(1e-6) / 127
    return (x * (1 / scale) + 128.5).to(torch.uint8), scale


@torch.compile(dynamic=True)
def _add_and_normalise(
    x: Tensor, product: Tensor, scale: Tensor, bias: Tensor, gain: Tensor, shift: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    x = x + product.float() * scale + bias
    return x, *_quantise(functional.layer_norm(x, x.shape[1:], gain, shift))


@torch.compile(dynamic=True)
def _activate(product: Tensor, scale: Tensor, bias: Tensor) -> Tensor:
    return (product.float() * scale + bias).bfloat16()


@torch.compile(dynamic=True)
def _requantise(x: Tensor) -> tuple[Tensor, Tensor]:
    return _quantise(x.float())


@torch.compile(dynamic=True)
def _rotate(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.float().chunk(2, -1)
    return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).bfloat16()


class _Linear:
    """A weight matrix in 8 bits. The caller applies the input's row scales and the bias."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self.bias = bias
        self._scale = weight.abs().amax(1) / 127
        self._zero = torch.zeros(len(weight), dtype=torch.long)
        levels = (weight / self._scale[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(levels, [1024, weight.shape[1]])

    def __call__(self, x: Tensor) -> Tensor:
        weights = (self._packed, self._scale, self._zero, None)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            x, 1.0, 128, *weights, 1.0, 0, torch.bfloat16, "none", [], ""
        )
        return product


class _Layer:
    def __init__(self, weights: dict[str, Tensor], prefix: str, head_size: int) -> None:
        def pair(name: str) -> tuple[Tensor, Tensor]:
            return weights.pop(f"{prefix}{name}.weight"), weights.pop(f"{prefix}{name}.bias")

        query = [part * head_size**-0.5 for part in pair("attention.self.query")]
        parts = zip(query, pair("attention.self.key"), pair("attention.self.value"), strict=True)
        self.attention_norm = pair("attention.LayerNorm")
        self.qkv = _Linear(*(torch.cat(part) for part in parts))
        self.merge = _Linear(*pair("attention.output.dense"))
        self.feed_norm = pair("LayerNorm")
        self.expand = _Linear(*pair("intermediate.dense"))
        self.contract = _Linear(*pair("output.dense"))


class Esm2:
    """An ESM-2 model, by its name on the model hub."""

    def __init__(self, name: str) -> None:
        folder = Path(snapshot_download(name, allow_patterns=["*.json", "*.txt", "*.safetensors"]))
        config = json.loads((folder / "config.json").read_text())
        self._tokens = {t: i for i, t in enumerate((folder / "vocab.txt").read_text().split())}
        self._heads: int = config["num_attention_heads"]
        self._head_size: int = config["hidden_size"] // self._heads
        weights = load_file(folder / "model.safetensors")
        self._layers = [
            _Layer(weights, f"esm.encoder.layer.{i}.", self._head_size)
            for i in range(config["num_hidden_layers"])
        ]
        self._weights = weights

    @torch.inference_mode()
    def __call__(self, sequences: Sequence[str]) -> list[tuple[Tensor, Tensor]]:
        """Return each sequence's last hidden states and log-probabilities of `AMINO_ACIDS`."""
        framed = [["<cls>", *sequence, "<eos>"] for sequence in sequences]
        lengths = [len(tokens) for tokens in framed]
        padding = -sum(lengths) % _ROW_MULTIPLE
        ids = [self._tokens[token] for tokens in framed for token in tokens] + [0] * padding
        embedding = self._weights["esm.embeddings.word_embeddings.weight"]
        hidden = self._encode(embedding[ids] * _UNMASKED_SCALE, lengths, padding)
        hidden = self._norm(hidden, "esm.encoder.emb_layer_norm_after")
        dense = functional.linear(hidden, *self._pair("lm_head.dense"))
        residues = [self._tokens[residue] for residue in AMINO_ACIDS]
        logits = self._norm(functional.gelu(dense), "lm_head.layer_norm") @ embedding[residues].T
        log_p = (logits + self._weights["lm_head.bias"][residues]).log_softmax(1)
        sizes = [*lengths, padding]
        pairs = zip(torch.split(hidden, sizes), torch.split(log_p, sizes), strict=True)
        return [(states[1:-1], scores[1:-1]) for states, scores in pairs][:-1]

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _norm(self, x: Tensor, name: str) -> Tensor:
        return functional.layer_norm(x, x.shape[1:], *self._pair(name))

    def _encode(self, x: Tensor, lengths: list[int], padding: int) -> Tensor:
        positions = torch.cat([torch.arange(length) for length in [*lengths, padding]])
        rates = 10000 ** -(torch.arange(0, self._head_size, 2) / self._head_size)
        angles = (positions[:, None] * rates)[:, None, :]
        cos, sin = angles.cos(), angles.sin()
        product, scale = torch.zeros_like(x).bfloat16(), torch.ones(len(x), 1)
        bias = torch.zeros(x.shape[1])
        for layer in self._layers:
            x, levels, scale = _add_and_normalise(x, product, scale, bias, *layer.attention_norm)
            qkv = _activate(layer.qkv(levels), scale, layer.qkv.bias)
            levels, scale = _requantise(self._attend(qkv, cos, sin, lengths))
            x, levels, scale = _add_and_normalise(
                x, layer.merge(levels), scale, layer.merge.bias, *layer.feed_norm
            )
            wide = _activate(layer.expand(levels), scale, layer.expand.bias)
            levels, scale = _requantise(functional.gelu(wide))
            product, bias = layer.contract(levels), layer.contract.bias
        return x + product.float() * scale + bias

    def _attend(self, qkv: Tensor, cos: Tensor, sin: Tensor, lengths: list[int]) -> Tensor:
        """Attend a head at a time, which stays in cache and is twice as fast as the fused call."""
        split = qkv.view(len(qkv), 3 * self._heads, self._head_size)
        rotated = _rotate(split[:, : 2 * self._heads], cos, sin)
        query, key = rotated.transpose(0, 1).contiguous().chunk(2)
        value = split[:, 2 * self._heads :].transpose(0, 1).contiguous()
        out = torch.zeros_like(value)
        start = 0
        for length in lengths:
            rows = slice(start, start + length)
            for head in range(self._heads):
                attention = (query[head, rows] @ key[head, rows].T).softmax(-1)
                torch.mm(attention, value[head, rows], out=out[head, rows])
            start += length
        return out.transpose(0, 1).reshape(len(qkv), -1)
