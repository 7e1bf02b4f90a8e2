"""From a checkpoint to a graph, by way of transformers, which knows the architectures."""

import inspect
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from pytest_judge.errors import JudgeError
from pytest_judge.models.classifier import deberta
from pytest_judge.models.classifier.runtime import openvino

_NO_CODE: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        config = transformers.AutoConfig.from_pretrained(folder, **_NO_CODE)
        # A config can name an attention kernel on the hub, which is code too.
        self._model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            attn_implementation="eager",
            weights_only=True,
            output_loading_info=True,
            **_NO_CODE,
        )
        if missing := sorted(loading["missing_keys"]):  # transformers fills them at random
            raise JudgeError(f"its weights lack {missing[0]}, so it is no trained classifier")
        self._model.eval().requires_grad_(False)
        self._plain = _Plain(self._model)

    @property
    def is_half_precision(self) -> bool:
        """Whether 16 bits hold every weight exactly."""
        return all(torch.equal(each, each.half().float()) for each in self._model.parameters())

    def logits(self, inputs: dict[str, Any]) -> Any:
        return self._plain(**_tensors(inputs))[0].numpy()

    def graph(self, inputs: dict[str, Any], context: int) -> Any:
        """A graph for any batch and length, which gives the logits and the state behind them."""
        is_deberta = deberta.fits(self._model.config)
        module = deberta.Deberta(self._model, context) if is_deberta else self._plain
        free = dict.fromkeys((0, 1), torch.export.Dim.AUTO)
        program = torch.export.export(
            module.eval(), (), _tensors(inputs), dynamic_shapes=dict.fromkeys(inputs, free)
        )
        return openvino.convert_model(program)


def built_tokenizer(folder: Path) -> str:
    """The tokenizer.json of a checkpoint that has only a vocabulary."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_NO_CODE)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise JudgeError("it has no tokenizer.json and no vocabulary")
    return str(tokenizer.backend_tokenizer.to_str())


class _Plain(nn.Module):
    """Any architecture, as transformers runs it."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        takes_types = "token_type_ids" in inspect.signature(model.forward).parameters
        self.has_types = takes_types and getattr(model.config, "type_vocab_size", 0) > 1

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor
    ) -> tuple[Tensor, Tensor]:
        types = {"token_type_ids": token_type_ids} if self.has_types else {}
        output = self.model(input_ids, attention_mask, output_hidden_states=True, **types)
        states = (output.get("decoder_hidden_states") or output.hidden_states)[-1]
        if "past_key_values" not in output.__dataclass_fields__:
            return output.logits, states[:, 0]
        # A decoder has read the whole input only at its last token.
        is_last = attention_mask.cumsum(1) * attention_mask == attention_mask.sum(1, keepdim=True)
        return output.logits, (states * is_last[:, :, None]).sum(1)


def _tensors(inputs: dict[str, Any]) -> dict[str, Tensor]:
    return {name: torch.tensor(rows) for name, rows in inputs.items()}
