"""Builds each model of a JSON list from PyTorch's own layers, in float64, and prints how it trains."""

import json
import math
import sys
from collections.abc import Callable
from typing import NotRequired, TypedDict

import torch
from torch import Tensor, nn
from torch.nn import functional as F

PAD = -100


class Settings(TypedDict):
    vocabSize: int
    encoderLayers: int
    decoderLayers: int
    dModel: int
    dFF: int
    heads: int
    norm: str
    normEpsilon: float
    positions: str
    ssru: NotRequired[bool]
    maxPositions: int
    labelSmoothing: float
    adamBeta1: float
    adamBeta2: float
    adamEpsilon: float


class Step(TypedDict):
    sources: list[list[int]]
    targets: list[list[int]]
    rate: float


class Question(TypedDict):
    settings: Settings
    weights: dict[str, list[float]]
    steps: list[Step]


# One of Dragoman's parameters, as some rows of one of PyTorch's.
Place = tuple[Tensor, slice]
ALL = slice(None)


def sinusoids(length: int, width: int) -> Tensor:
    angles = torch.outer(torch.arange(length), 10000.0 ** (-torch.arange(0, width, 2) / width))
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)


def timing_signal(length: int, width: int) -> Tensor:
    """As tensor2tensor has it."""
    increment = math.log(10000) / (width // 2 - 1)
    angles = torch.outer(torch.arange(length), torch.exp(-increment * torch.arange(width // 2)))
    return torch.cat([angles.sin(), angles.cos()], dim=1)


class Ssru(nn.Module):
    """Stands where a decoder layer has its nn.MultiheadAttention."""

    batch_first = True

    def __init__(self, width: int) -> None:
        super().__init__()
        self.both = nn.Linear(width, 2 * width, bias=False)
        self.forget_bias = nn.Parameter(torch.zeros(width))

    def forward(self, y: Tensor, *_keys_and_values: Tensor, **_masks: object) -> tuple[Tensor, None]:
        w, w_f = self.both.weight.chunk(2)
        cell = torch.zeros_like(y[:, 0])
        cells: list[Tensor] = []
        for x in y.unbind(1):
            f = torch.sigmoid(F.linear(x, w_f, self.forget_bias))
            cell = f * cell + (1 - f) * F.linear(x, w)
            cells.append(cell)
        return torch.stack(cells, dim=1).relu(), None


def padded(sentences: list[list[int]]) -> Tensor:
    rows = [torch.tensor(sentence) for sentence in sentences]
    return nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=PAD)


class Model(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        width, epsilon = settings["dModel"], settings["normEpsilon"]
        self.width = width
        self.pre_norm = settings["norm"] == "pre"
        self.embedding = nn.Embedding(settings["vocabSize"], width)
        waves = timing_signal if settings["positions"] == "sinusoidal-tensor2tensor" else sinusoids
        self.positions = nn.Parameter(
            waves(settings["maxPositions"], width),
            requires_grad=settings["positions"] == "learned",
        )

        def stack(layer: Callable[..., nn.Module], depth: int) -> nn.ModuleList:
            return nn.ModuleList(
                layer(
                    width,
                    settings["heads"],
                    settings["dFF"],
                    dropout=0.0,
                    layer_norm_eps=epsilon,
                    batch_first=True,
                    norm_first=self.pre_norm,
                )
                for _ in range(depth)
            )

        def top() -> nn.Module:
            return nn.LayerNorm(width, epsilon) if self.pre_norm else nn.Identity()

        self.encoder = stack(nn.TransformerEncoderLayer, settings["encoderLayers"])
        self.decoder = stack(nn.TransformerDecoderLayer, settings["decoderLayers"])
        if settings.get("ssru"):
            for each in self.decoder:
                each.add_module("self_attn", Ssru(width))
        self.encoder_top, self.decoder_top = top(), top()

    def embed(self, tokens: Tensor) -> Tensor:
        vectors: Tensor = self.embedding(tokens.clamp(min=0))
        return vectors * math.sqrt(self.width)

    def forward(self, sources: Tensor, targets: Tensor) -> Tensor:
        memory = self.embed(sources) + self.positions[: sources.size(1)]
        for layer in self.encoder:
            memory = layer(memory, src_key_padding_mask=sources == PAD)
        memory = self.encoder_top(memory)

        length = targets.size(1)
        after_zero_vector = F.pad(self.embed(targets), (0, 0, 1, -1))
        y = after_zero_vector + self.positions[:length]
        for layer in self.decoder:
            y = layer(
                y,
                memory,
                tgt_mask=torch.ones(length, length, dtype=torch.bool).triu(1),
                tgt_key_padding_mask=targets == PAD,
                memory_key_padding_mask=sources == PAD,
            )
        return F.linear(self.decoder_top(y), self.embedding.weight)


def places_of(model: Model) -> dict[str, Place]:
    """Where each of Dragoman's parameters lies, by name."""
    places: dict[str, Place] = {"embedding": (model.embedding.weight, ALL)}
    if model.positions.requires_grad:
        places["learnedPositions"] = (model.positions, ALL)

    def linear(name: str, prefix: str, rows: slice = ALL) -> None:
        for kind in ("weight", "bias"):
            places[f"{name}.{kind}"] = (model.get_parameter(prefix + kind), rows)

    for side, sublayers in (
        ("encoder", ["self", "feedForward"]),
        ("decoder", ["self", "cross", "feedForward"]),
    ):
        our_norms: list[str] = []
        their_norms: list[str] = []
        for i, _ in enumerate(model.get_submodule(side).children()):
            ours, theirs = f"{side}.layers.{i}", f"{side}.{i}"
            first = model.get_submodule(f"{theirs}.self_attn")
            if isinstance(first, Ssru):
                places[f"{ours}.self.input.weight"] = (first.both.weight, ALL)
                places[f"{ours}.self.forget.bias"] = (first.forget_bias, ALL)
            else:
                linear(f"{ours}.self.input", f"{theirs}.self_attn.in_proj_")
                linear(f"{ours}.self.output", f"{theirs}.self_attn.out_proj.")
            linear(f"{ours}.feedForward.inner", f"{theirs}.linear1.")
            linear(f"{ours}.feedForward.outer", f"{theirs}.linear2.")
            if "cross" in sublayers:
                fused = f"{theirs}.multihead_attn.in_proj_"
                linear(f"{ours}.cross.input", fused, slice(model.width))
                linear(f"{ours}.cross.memory", fused, slice(model.width, None))
                linear(f"{ours}.cross.output", f"{theirs}.multihead_attn.out_proj.")
            our_norms += [f"{ours}.{sublayer}Norm" for sublayer in sublayers]
            their_norms += [f"{theirs}.norm{n + 1}" for n in range(len(sublayers))]
        if model.pre_norm:
            # PyTorch gives a norm to the sub-layer after it, Dragoman to the one before.
            our_norms.insert(0, f"{side}.inputNorm")
            their_norms.append(f"{side}_top")
        for ours, theirs in zip(our_norms, their_norms, strict=True):
            places[f"{ours}.gain"] = (model.get_parameter(f"{theirs}.weight"), ALL)
            places[f"{ours}.bias"] = (model.get_parameter(f"{theirs}.bias"), ALL)
    return places


def gradient_of(parameter: Tensor) -> Tensor:
    assert parameter.grad is not None
    return parameter.grad


def train(question: Question) -> list[dict[str, object]]:
    settings = question["settings"]
    model = Model(settings)
    places = places_of(model)
    with torch.no_grad():
        for name, (parameter, rows) in places.items():
            numbers = torch.tensor(question["weights"][name])
            parameter[rows] = numbers.view_as(parameter[rows])

    def by_name(part: Callable[[Tensor], Tensor]) -> dict[str, list[float]]:
        return {name: part(parameter)[rows].flatten().tolist() for name, (parameter, rows) in places.items()}

    adam = torch.optim.Adam(
        model.parameters(),
        betas=(settings["adamBeta1"], settings["adamBeta2"]),
        eps=settings["adamEpsilon"],
    )
    answers: list[dict[str, object]] = []
    for step in question["steps"]:
        targets = padded(step["targets"])
        logits = model(padded(step["sources"]), targets)
        loss = F.cross_entropy(
            logits.flatten(0, 1),
            targets.flatten(),
            ignore_index=PAD,
            label_smoothing=settings["labelSmoothing"],
        )
        adam.zero_grad()
        torch.autograd.backward(loss)
        adam.param_groups[0]["lr"] = step["rate"]
        adam.step()
        answers.append(
            {
                "logits": logits[targets != PAD].flatten().tolist(),
                "loss": loss.item(),
                "gradients": by_name(gradient_of),
                "weights": by_name(Tensor.detach),
            }
        )
    return answers


def main() -> None:
    torch.set_default_dtype(torch.float64)
    torch.set_num_threads(1)
    questions: list[Question] = json.load(sys.stdin.buffer)
    json.dump([train(question) for question in questions], sys.stdout)


if __name__ == "__main__":
    main()
