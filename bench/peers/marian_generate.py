"""Hugging Face's side of the beam search benchmark. Reads a job and prints a timing for each way to run it.

See ../gpu/parts/beam.ts. Batches are sorted by length, and padded and put on the device ahead of time. The model has no
end token, so `generate` needs no logits processor to reach the full length.
"""

import importlib
import json
import sys
import time
from collections.abc import Callable

import torch
from torch import Tensor

# By name, so that this file's types check alike with and without the package.
transformers = importlib.import_module("transformers")

Generate = Callable[..., Tensor]


def make_generate(settings: dict[str, int], attention: str, device: str, beam: int, length: int) -> Generate:
    pad = settings["vocabSize"] - 1
    config = transformers.MarianConfig(
        vocab_size=settings["vocabSize"],
        d_model=settings["dModel"],
        encoder_layers=settings["encoderLayers"],
        decoder_layers=settings["decoderLayers"],
        encoder_attention_heads=settings["heads"],
        decoder_attention_heads=settings["heads"],
        encoder_ffn_dim=settings["dFF"],
        decoder_ffn_dim=settings["dFF"],
        max_position_embeddings=settings["maxPositions"],
        activation_function="relu",
        scale_embedding=True,
        pad_token_id=pad,
        decoder_start_token_id=pad,
        attn_implementation=attention,
    )
    model = transformers.MarianMTModel(config).to(device, torch.bfloat16).eval()
    model.generation_config = transformers.GenerationConfig(
        num_beams=beam, length_penalty=0.6, max_new_tokens=length, pad_token_id=pad, decoder_start_token_id=pad
    )
    generate: Generate = model.generate
    return generate


def make_batches(sources: list[list[int]], size: int, device: str) -> list[tuple[Tensor, Tensor]]:
    longest_first = sorted(sources, key=len, reverse=True)
    groups = [longest_first[first : first + size] for first in range(0, len(sources), size)]
    padded = [torch.tensor([row + [-1] * (len(rows[0]) - len(row)) for row in rows], device=device) for rows in groups]
    return [(ids.clamp(min=0), (ids >= 0).long()) for ids in padded]


@torch.inference_mode()
def lap(generate: Generate, batches: list[tuple[Tensor, Tensor]], length: int) -> float:
    started = time.perf_counter()
    outputs = [generate(input_ids=ids, attention_mask=mask).cpu() for ids, mask in batches]
    seconds = time.perf_counter() - started
    if any(output.size(1) != 1 + length for output in outputs):  # the start token comes first
        sys.exit(f"Not every translation has {length} tokens.")
    return seconds


def main() -> None:
    job = json.load(sys.stdin)
    device, length = job["device"], job["outputTokens"]
    torch.set_num_threads(job["threads"])
    torch.manual_seed(1)
    version = f"transformers {transformers.__version__}, torch {torch.__version__}"
    for attention in ("sdpa", "eager"):
        generate = make_generate(job["settings"], attention, device, job["beam"], length)
        for size in job["batchSizes"]:
            batches = make_batches(job["sources"], size, device)
            try:
                laps = [lap(generate, batches, length) for _ in range(job["laps"])]
            except torch.OutOfMemoryError:
                laps = []
            torch.cuda.empty_cache()
            timing = {"seconds": min(laps, default=None), "lapSeconds": laps}
            print(json.dumps({"version": version, "attention": attention, "batchSize": size, **timing}), flush=True)


main()
