"""DeBERTa-v2 and v3, rearranged to give the same numbers for less work.

transformers projects 512 relative positions in every layer of every call, scores each token against
all of them, and gathers the few that it needs. Here they are projected once, and only the distances
that occur are scored. The last layer computes only the first token, which is all that is read.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

_MASKED = -1e4  # far below any attention score, and finite in half precision


def fits(config: Any) -> bool:
    return bool(
        config.model_type == "deberta-v2"
        and getattr(config, "share_att_key", False)
        and config.relative_attention
        and set(config.pos_att_type or ()) == {"c2p", "p2c"}
        and not getattr(config, "conv_kernel_size", 0)
    )


class Deberta(nn.Module):
    rows: Tensor

    def __init__(self, model: Any, context: int) -> None:
        super().__init__()
        encoder = model.deberta.encoder
        span = encoder.layer[0].attention.self.pos_ebd_size
        positions = encoder.get_rel_embedding()[: 2 * span]
        self.embeddings = model.deberta.embeddings
        self.layers = nn.ModuleList(_Layer(layer, positions) for layer in encoder.layer)
        self.pooler, self.classifier = model.pooler, model.classifier
        self.context = context
        # The row of `positions` for each distance from query to key, from -context to context.
        buckets = encoder.get_rel_pos(torch.empty(context + 1, 1))[0]
        by_distance = torch.cat([buckets[0].flip(0), buckets[1:, 0]])
        self.register_buffer("rows", (by_distance + span).clamp(0, 2 * span - 1))

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor
    ) -> tuple[Tensor, Tensor]:
        length = input_ids.shape[1]
        steps = torch.arange(2 * length) - length
        rising, falling = self.rows[self.context + steps], self.rows[self.context - steps]
        padding = (1.0 - attention_mask[:, None, None, :]) * _MASKED
        states = self.embeddings(input_ids, token_type_ids)
        for layer in self.layers[:-1]:
            states = layer(states, padding, rising, falling)
        states = self.layers[-1](states, padding, rising, falling, first_only=True)
        return self.classifier(self.pooler(states)), states[:, 0]


class _Layer(nn.Module):
    position_keys: Tensor
    position_queries: Tensor

    def __init__(self, layer: Any, positions: Tensor) -> None:
        super().__init__()
        self.layer = layer
        attention = layer.attention.self
        self.heads = attention.num_attention_heads
        self.scale = 1 / math.sqrt(3 * attention.attention_head_size)
        for name, project in ("keys", attention.key_proj), ("queries", attention.query_proj):
            table = self._by_head(project(positions[None])) * self.scale
            self.register_buffer(f"position_{name}", table.detach().contiguous())

    def forward(
        self,
        states: Tensor,
        padding: Tensor,
        rising: Tensor,
        falling: Tensor,
        first_only: bool = False,
    ) -> Tensor:
        attention = self.layer.attention
        asking = states[:, :1] if first_only else states
        queries = self._by_head(attention.self.query_proj(asking))
        keys = self._by_head(attention.self.key_proj(states))
        values = self._by_head(attention.self.value_proj(states))
        if first_only:
            rows = falling[states.shape[1] :]
            to_position = _dot(queries, self.position_keys, rows)
            from_position = (keys * self.position_queries.index_select(2, rows)).sum(-1)[:, :, None]
        else:
            to_position = _skewed(_dot(queries, self.position_keys, falling))
            from_position = _skewed(_dot(keys, self.position_queries, rising)).transpose(2, 3)
        bias = to_position + from_position + padding
        mixed = scaled_dot_product_attention(queries, keys, values, bias, scale=self.scale)
        attended = attention.output(mixed.transpose(1, 2).flatten(2), asking)
        output: Tensor = self.layer.output(self.layer.intermediate(attended), attended)
        return output

    def _by_head(self, states: Tensor) -> Tensor:
        return states.view(*states.shape[:2], self.heads, -1).transpose(1, 2)


def _dot(tokens: Tensor, positions: Tensor, rows: Tensor) -> Tensor:
    return tokens @ positions.index_select(2, rows).transpose(2, 3)


def _skewed(scores: Tensor) -> Tensor:
    """From n rows of 2n scores, the square whose [i, j] is their [i, n + j - i]."""
    batch, heads, length, _ = scores.shape
    shifted = scores.flatten(2)[:, :, length:].reshape(batch, heads, length, 2 * length - 1)
    return shifted[..., :length]
