"""Has transformers save small seeded models. It reads a JSON list of them from standard input.

Each has a `folder`, its tokenizer's `family`, a `type` and `config`, a `dtype`, and a `layout`: safetensors, or shards
of either kind.
"""

import importlib
import json
import sys
from pathlib import Path
from typing import Any

import torch
from hf_tokenizers import save_tokenizer

# By name, since it has functions without types.
transformers = importlib.import_module("transformers")


def save_as_torch_shards(model: torch.nn.Module, folder: Path) -> None:
    """As transformers 4 did, with every copy of a tied matrix."""
    (folder / "model.safetensors").unlink()
    tensors = model.state_dict()
    files = {name: f"pytorch_model-0000{1 + i % 2}-of-00002.bin" for i, name in enumerate(tensors)}
    for file in set(files.values()):
        torch.save({name: tensor for name, tensor in tensors.items() if files[name] == file}, folder / file)
    (folder / "pytorch_model.bin.index.json").write_text(json.dumps({"metadata": {}, "weight_map": files}))


@torch.no_grad()
def build(spec: dict[str, Any]) -> None:
    folder = Path(spec["folder"])
    config = transformers.AutoConfig.for_model(
        spec["type"], vocab_size=save_tokenizer(spec["family"], folder), **spec["config"]
    )
    torch.manual_seed(1)
    model = transformers.AutoModelForSeq2SeqLM.from_config(config)
    if spec["config"].get("tie_word_embeddings") is False:
        model.lm_head.weight = torch.nn.Parameter(0.5 * torch.randn_like(model.lm_head.weight))
    # Biases of 0 and gains of 1 would hide mistakes, and with small layers a tied model only repeats its input.
    for name, tensor in {**dict(model.named_parameters()), **dict(model.named_buffers())}.items():
        if "embed_positions.weights" not in name:
            tensor += torch.randn_like(tensor) * (1 if "relative_attention_bias" in name else 0.2)
    model.to(getattr(torch, spec["dtype"]))
    model.save_pretrained(folder, max_shard_size="40KB" if spec["layout"] == "shards" else "1GB")
    if spec["layout"] == "torch shards":
        save_as_torch_shards(model, folder)


def main() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    for spec in json.load(sys.stdin.buffer):
        build(spec)
    print("null")


if __name__ == "__main__":
    main()
