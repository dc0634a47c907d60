"""PyTorch's side of the training benchmark. Reads a job and prints a timing: see ../job.ts.

It has every advantage that we know of: one product for Q, K and V, fused Adam, batches built ahead of time, no mask
where nothing is padded, and no logits for padding. Its bfloat16 is autocast. In the GPU benchmark it also has static
shapes, attention kernels that know of the causal mask, and no read-back until a lap ends.
"""

import gc
import json
import math
import resource
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, fields

import torch
from torch import Tensor, nn
from torch.nn import functional

FUSED_ATTENTION = "--fused-attention" in sys.argv
COMPILE = "--compile" in sys.argv
GRAPHS = "--graphs" in sys.argv


@dataclass
class Settings:
    """The keys of Dragoman's settings that matter here. Both stacks are post-norm."""

    vocabSize: int
    dModel: int
    dFF: int
    heads: int
    encoderLayers: int
    decoderLayers: int
    dropout: float
    attentionDropout: float
    labelSmoothing: float
    learningRate: float


@dataclass
class Batch:
    source: Tensor  # [sentences, source length]
    source_bias: Tensor | None  # [sentences, 1, 1, source length]: -inf at padding
    inputs: Tensor  # [sentences, target length]
    real_rows: Tensor | None  # of the flattened decoder output
    targets: Tensor  # [target tokens]


def make_batch(pairs: list[list[list[int]]], device: str) -> Batch:
    def pad(rows: list[list[int]]) -> Tensor:
        longest = max(map(len, rows))
        return torch.tensor([row + [-1] * (longest - len(row)) for row in rows], device=device)

    source, target = pad([pair[0] for pair in pairs]), pad([pair[1] for pair in pairs])
    bias = torch.zeros(source.shape, device=device).masked_fill(source < 0, -math.inf)[:, None, None, :]
    real = target.flatten() >= 0
    return Batch(
        source=source.clamp(min=0),
        source_bias=bias if (source < 0).any() else None,
        inputs=functional.pad(target[:, :-1].clamp(min=0), (1, 0)),
        real_rows=None if real.all() else real.nonzero().flatten(),
        targets=target.flatten()[real],
    )


class Block(nn.Module):
    def __init__(self, settings: Settings, reads_source: bool) -> None:
        super().__init__()
        width = settings.dModel
        self.settings = settings
        self.qkv, self.self_out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.inner, self.outer = nn.Linear(width, settings.dFF), nn.Linear(settings.dFF, width)
        self.self_norm, self.feed_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        if reads_source:
            self.q, self.kv = nn.Linear(width, width), nn.Linear(width, 2 * width)
            self.cross_out, self.cross_norm = nn.Linear(width, width), nn.LayerNorm(width)

    def attend(self, parts: tuple[Tensor, ...], bias: Tensor | None, causal: bool = False) -> Tensor:
        q, k, v = (part.view(*part.shape[:2], self.settings.heads, -1).transpose(1, 2) for part in parts)
        rate = self.settings.attentionDropout
        if FUSED_ATTENTION:
            heads = functional.scaled_dot_product_attention(q, k, v, attn_mask=bias, dropout_p=rate, is_causal=causal)
        else:
            scores = torch.matmul(q, k.transpose(2, 3)).mul_(q.size(3) ** -0.5)
            heads = functional.dropout((scores if bias is None else scores.add_(bias)).softmax(3), rate) @ v
        return heads.transpose(1, 2).reshape(parts[0].shape)

    def add(self, x: Tensor, branch: Tensor, norm: nn.LayerNorm) -> Tensor:
        normed: Tensor = norm(functional.dropout(branch, self.settings.dropout) + x)
        return normed

    def forward(self, x: Tensor, bias: Tensor | None, memory: Tensor | None, memory_bias: Tensor | None) -> Tensor:
        causal = memory is not None and bias is None
        x = self.add(x, self.self_out(self.attend(self.qkv(x).chunk(3, 2), bias, causal)), self.self_norm)
        if memory is not None:
            parts = (self.q(x), *self.kv(memory).chunk(2, 2))
            x = self.add(x, self.cross_out(self.attend(parts, memory_bias)), self.cross_norm)
        return self.add(x, self.outer(self.inner(x).relu()), self.feed_norm)


class Model(nn.Module):
    def __init__(self, settings: Settings, causal_kernel: bool) -> None:
        super().__init__()
        width = settings.dModel
        self.settings, self.causal_kernel = settings, causal_kernel
        self.table = nn.Parameter(torch.randn(settings.vocabSize, width) / math.sqrt(width))
        self.encoder = nn.ModuleList(Block(settings, False) for _ in range(settings.encoderLayers))
        self.decoder = nn.ModuleList(Block(settings, True) for _ in range(settings.decoderLayers))
        angles = torch.outer(torch.arange(256.0), torch.pow(10000, -torch.arange(0, width, 2) / width))
        waves = torch.view_as_real(torch.polar(torch.ones_like(angles), angles)).flip(2).reshape(256, width)
        self.waves = nn.Buffer(waves)
        self.future = nn.Buffer(nn.Transformer.generate_square_subsequent_mask(256))

    def enter(self, ids: Tensor) -> Tensor:
        words = functional.embedding(ids, self.table)
        summed = torch.add(self.waves[: ids.size(1)], words, alpha=math.sqrt(self.settings.dModel))
        return functional.dropout(summed, self.settings.dropout)

    def forward(self, batch: Batch) -> Tensor:
        memory, y, length = self.enter(batch.source), self.enter(batch.inputs), batch.inputs.size(1)
        for block in self.encoder:
            memory = block(memory, batch.source_bias, None, None)
        future = None if self.causal_kernel else self.future[:length, :length]
        for block in self.decoder:
            y = block(y, future, memory, batch.source_bias)
        rows = y.flatten(0, 1) if batch.real_rows is None else y.flatten(0, 1).index_select(0, batch.real_rows)
        logits = functional.linear(rows, self.table)
        return functional.cross_entropy(logits, batch.targets, label_smoothing=self.settings.labelSmoothing)


def resident_peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def time_in_turn(step: Callable[[Batch], Tensor], batches: list[Batch], warm_up: int) -> dict[str, object]:
    # Compiled, it meets every batch once beforehand, so that no recompilation is timed.
    for batch in batches if COMPILE else batches[:warm_up]:
        step(batch)
    started = time.perf_counter()
    losses = [step(batch).item() for batch in batches[warm_up:]]
    return {"seconds": time.perf_counter() - started, "lastLoss": losses[-1], "peakBytes": resident_peak()}


def time_ahead(step: Callable[[Batch], Tensor], batches: list[Batch], warm_up: int, laps: int) -> dict[str, object]:
    def lap(some: list[Batch]) -> tuple[float, float]:
        started = time.perf_counter()
        for batch in some:
            loss = step(batch)
        last_loss = loss.item()  # waits for all that is queued
        if not math.isfinite(last_loss):
            sys.exit("The loss is not finite.")
        return time.perf_counter() - started, last_loss

    lap(batches[:warm_up])
    # What compiling left behind must neither count as memory nor be collected during a lap.
    gc.collect()
    gc.freeze()
    torch.cuda.empty_cache()
    lap(batches[:warm_up])
    seconds, losses = zip(*[lap(batches[warm_up:]) for _ in range(laps)], strict=True)
    gc.unfreeze()
    timing = {"seconds": statistics.median_high(seconds), "lapSeconds": seconds, "lastLoss": losses[-1]}
    if not batches[0].source.is_cuda:
        return {**timing, "peakBytes": resident_peak()}
    free, total = torch.cuda.mem_get_info()
    return {**timing, "peakBytes": total - free, "tensorBytes": torch.cuda.max_memory_allocated()}


def main() -> None:
    job = json.load(sys.stdin)
    ahead = job.get("ahead")
    device = ahead["device"] if ahead else "cpu"
    in_bfloat16 = bool(ahead) or job.get("precision") == "bfloat16"
    settings = Settings(**{field.name: job["settings"][field.name] for field in fields(Settings)})
    torch.set_num_threads(job["threads"])
    torch.manual_seed(1)
    model = Model(settings, causal_kernel=FUSED_ATTENTION and bool(ahead)).to(device)
    adam = torch.optim.Adam(model.parameters(), settings.learningRate, betas=(0.9, 0.98), eps=1e-9, fused=True)
    mode = "reduce-overhead" if GRAPHS else None
    loss_of = torch.compile(model, dynamic=not ahead, mode=mode) if COMPILE or GRAPHS else model
    batches = [make_batch(pairs, device) for pairs in job["batches"]]

    def step(batch: Batch) -> Tensor:
        with torch.autocast(device, torch.bfloat16) if in_bfloat16 else nullcontext():
            loss: Tensor = loss_of(batch)
        torch.autograd.backward(loss)
        adam.step()
        adam.zero_grad()
        return loss

    warm_up = job["warmUp"]
    timing = time_ahead(step, batches, warm_up, ahead["laps"]) if ahead else time_in_turn(step, batches, warm_up)
    print(json.dumps({"version": torch.__version__, **timing}))


main()
