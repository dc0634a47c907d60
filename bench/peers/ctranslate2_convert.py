"""Converts a model for CTranslate2. Given a tokenizer, it first builds a base model with random weights."""

import argparse
import importlib
import json
import shutil
from pathlib import Path

import torch

ctranslate2 = importlib.import_module("ctranslate2")
transformers = importlib.import_module("transformers")


def build_base(tokenizer: Path, folder: Path) -> None:
    ids = json.loads((tokenizer / "vocab.json").read_text("utf8"))
    pad, end = ids["<pad>"], ids["</s>"]
    tokens = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": end, "forced_eos_token_id": end}
    stack = {"layers": 6, "attention_heads": 8, "ffn_dim": 2048}
    shape = {f"{side}_{key}": value for side in ("encoder", "decoder") for key, value in stack.items()}
    config = transformers.MarianConfig(
        vocab_size=len(ids), d_model=512, activation_function="swish", scale_embedding=True, **shape, **tokens
    )
    torch.manual_seed(1)
    model = transformers.MarianMTModel(config)
    model.generation_config = transformers.GenerationConfig(**tokens, bad_words_ids=[[pad]], num_beams=4)
    model.save_pretrained(folder)
    for name in ("source.spm", "target.spm", "vocab.json", "tokenizer_config.json"):
        shutil.copyfile(tokenizer / name, folder / name)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("model", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--tokenizer", type=Path)
    flags = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if flags.tokenizer:
        build_base(flags.tokenizer, flags.model)
    for precision in ("int8", "float32"):
        converter = ctranslate2.converters.TransformersConverter(str(flags.model))
        converter.convert(str(flags.out / f"ctranslate2-{precision}"), quantization=precision)


if __name__ == "__main__":
    main()
