"""Builds Marian folders with transformers, loads them again, and reports what it computes. JSON in, JSON out.

A job has `tokenizer` (a folder), `pairs`, `newTokens` and `models`. Each model has a `folder`, a `config`, a `dtype`
and a `layout` (safetensors, zip or stream); without a `config` the folder is only loaded. The logits of the first
`forcedPairs` pairs go to the file `logits` in that folder, as float32.
"""

import importlib
import json
import shutil
import sys
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

# By name, so that this file's types check alike with and without the package.
transformers = importlib.import_module("transformers")

Json = dict[str, Any]


def write_tokenizer(source: Path, folder: Path, separate: bool) -> tuple[dict[str, int], dict[str, int]]:
    for name in ("source.spm", "target.spm", "vocab.json"):
        shutil.copyfile(source / name, folder / name)
    ids = target_ids = json.loads((folder / "vocab.json").read_text("utf8"))
    if separate:
        # Other ids, and more of them. MarianTokenizer needs the special tokens to keep theirs.
        special = ("</s>", "<unk>", "<pad>")
        others = [name for name in ids if name not in special]
        names = [name if name in special else others.pop() for name in sorted(ids, key=ids.get)]
        names += [f"▁extra{i}" for i in range(50)]
        target_ids = {name: i for i, name in enumerate(names)}
        (folder / "target_vocab.json").write_text(json.dumps(target_ids))
    settings = {"source_lang": "fr", "target_lang": "en", "separate_vocabs": separate}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return ids, target_ids


def as_views(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """The layers' tensors as views of one storage, their matrices column after column."""
    names = [name for name in tensors if ".layers." in name]
    storage = torch.cat([tensors[name].t().flatten() for name in names])
    for name, part in zip(names, torch.split(storage, [tensors[name].numel() for name in names]), strict=True):
        tensors[name] = part.view(tensors[name].t().shape).t()
    return tensors


def build(spec: Json, tokenizer: Path) -> None:
    folder = Path(spec["folder"])
    folder.mkdir(parents=True)
    shared = spec["config"].get("share_encoder_decoder_embeddings", True)
    ids, target_ids = write_tokenizer(tokenizer, folder, not shared)
    pad, end = target_ids["<pad>"], target_ids["</s>"]
    tokens = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": end, "forced_eos_token_id": end}
    config = transformers.MarianConfig(
        vocab_size=len(ids), decoder_vocab_size=len(target_ids), **tokens, **spec["config"]
    )
    torch.manual_seed(1)
    model = transformers.MarianMTModel(config)
    # Biases of 0, gains of 1 and a start row of zeros would hide mistakes.
    for name, tensor in model.state_dict().items():
        if "embed_positions" not in name:
            tensor += torch.randn_like(tensor) * (0.1 if min(tensor.shape) == 1 or tensor.dim() == 1 else 0.01)
    model.generation_config = transformers.GenerationConfig(**tokens, bad_words_ids=[[pad]], num_beams=4)
    model.to(getattr(torch, spec["dtype"])).save_pretrained(folder)
    if spec["layout"] != "safetensors":
        is_zip = spec["layout"] == "zip"
        torch.save(as_views(model.state_dict()), folder / "pytorch_model.bin", _use_new_zipfile_serialization=is_zip)


def run(folder: Path, pairs: list[list[str]], new_tokens: int, forced: int) -> Json:
    tokenizer = transformers.MarianTokenizer.from_pretrained(folder)
    model = transformers.MarianMTModel.from_pretrained(folder, dtype=torch.float32).eval()
    examples = [tokenizer(source, text_target=target, return_tensors="pt") for source, target in pairs[:forced]]
    torch.cat([model(**example).logits[0] for example in examples]).numpy().tofile(folder / "logits")
    greedy = []
    for first in range(0, len(pairs), 32):
        batch = tokenizer([source for source, _ in pairs[first : first + 32]], return_tensors="pt", padding=True)
        # Dragoman never ends at the first token, and forces no end at the last.
        lengths = {"min_new_tokens": 1, "max_new_tokens": new_tokens, "forced_eos_token_id": None}
        output = model.generate(**batch, num_beams=1, **lengths)
        greedy += tokenizer.batch_decode(output, skip_special_tokens=True)
    ids = [{"source": example.input_ids[0].tolist(), "target": example.labels[0].tolist()} for example in examples]
    return {"examples": ids, "greedy": greedy}


@torch.no_grad()
def main() -> None:
    job = json.load(sys.stdin.buffer)
    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    answers = []
    for spec in job["models"]:
        if "config" in spec:
            build(spec, Path(job["tokenizer"]))
        answers.append(run(Path(spec["folder"]), job["pairs"], job["newTokens"], job["forcedPairs"]))
        # transformers no longer loads the stream layout, so it has read the same weights from safetensors.
        if spec.get("layout") in ("zip", "stream"):
            Path(spec["folder"], "model.safetensors").unlink()
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
