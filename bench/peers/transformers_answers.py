"""What transformers computes with some models. JSON in, JSON out.

A job has `pairs`, `newTokens`, `forcedPairs` and `models`. Each model has a `folder`, the `source` and `target` as its
tokenizer spells them, the `banned` ids, and perhaps a `scratch` folder. That gets the first pairs' teacher-forced
logits, and becomes a copy of the model with the gradient of their mean loss in place of its weights.
"""

import importlib
import json
import sys
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

# By name, so that this file's types check alike with and without the packages.
transformers = importlib.import_module("transformers")
safetensors = importlib.import_module("safetensors.torch")

Json = dict[str, Any]
Model = Any
Tokenizer = Any
BATCH = 16
IGNORED = -100


def steer(model: Model, tokenizer: Tokenizer, source: str, target: str) -> tuple[str, int | None]:
    """The words before each sentence, and the token that the decoder is made to start with."""
    if hasattr(tokenizer, "src_lang"):
        tokenizer.src_lang, tokenizer.tgt_lang = source, target
        return "", tokenizer(text_target="").input_ids[0]
    if model.config.model_type == "bart":
        return "", tokenizer.bos_token_id
    task = (getattr(model.config, "task_specific_params", None) or {}).get(f"translation_{source}_to_{target}")
    if task:
        return task["prefix"], None
    return (f"<2{target}> " if f"<2{target}>" in tokenizer.get_vocab() else ""), None


def force(model: Model, examples: list[Json], folder: Path, scratch: Path) -> float:
    total = sum(len(example["target"]) for example in examples)
    logits, loss = [], 0.0
    for example in examples:
        labels = torch.tensor([example["target"]])
        output = model(input_ids=torch.tensor([example["source"]]), labels=labels)
        share = output.loss * labels.numel() / total
        share.backward()
        loss += share.item()
        logits.append(output.logits[0].detach())
    torch.cat(logits).numpy().tofile(scratch / "logits")
    for path in folder.iterdir():
        if not path.name.startswith(("model", "pytorch_model")):
            (scratch / path.name).symlink_to(path.resolve())
    gradients = {name: weight.grad for name, weight in model.named_parameters() if weight.grad is not None}
    safetensors.save_file(gradients, scratch / "model.safetensors")
    return loss


@torch.no_grad()
def greedy(model: Model, batch: Json, forced: int | None, banned: list[int], new_tokens: int) -> list[list[int]]:
    start, end = model.generation_config.decoder_start_token_id, model.config.eos_token_id
    given = 1 if forced is None else 2

    def allow(so_far: Tensor, scores: Tensor) -> Tensor:
        """Dragoman never writes a special token, and never ends at the first one."""
        if so_far.shape[1] >= given:
            scores[:, banned + ([end] if so_far.shape[1] == given else [])] = -torch.inf
        return scores

    model.generation_config = transformers.GenerationConfig(
        decoder_start_token_id=start, eos_token_id=end, pad_token_id=model.config.pad_token_id
    )
    output = model.generate(**batch, logits_processor=[allow], forced_bos_token_id=forced, max_new_tokens=new_tokens)
    rows = [row[given:] for row in output.tolist()]
    return [row[: row.index(end) + 1] if end in row else row for row in rows]


@torch.no_grad()
def rescore(model: Model, batch: Json, targets: list[list[int]], given: int) -> list[float]:
    """The mean log-probability of each target's tokens, but for the first `given`."""
    labels = torch.nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids in targets], True, IGNORED)
    losses = torch.nn.functional.cross_entropy(
        model(**batch, labels=labels).logits.transpose(1, 2), labels, ignore_index=IGNORED, reduction="none"
    )
    return [-losses[i, given : len(ids)].mean().item() for i, ids in enumerate(targets)]


def run(spec: Json, job: Json) -> Json:
    folder = Path(spec["folder"])
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32).eval()
    prefix, forced = steer(model, tokenizer, spec["source"], spec["target"])
    texts = [prefix + source for source, _ in job["pairs"]]
    encoded = tokenizer(texts, text_target=[target for _, target in job["pairs"]])
    examples = [{"source": ids, "target": encoded.labels[i]} for i, ids in enumerate(encoded.input_ids)]
    loss = force(model, examples[: job["forcedPairs"]], folder, Path(spec["scratch"])) if "scratch" in spec else None
    found: list[list[int]] = []
    scores: list[float] = []
    for first in range(0, len(texts), BATCH):
        batch = tokenizer(texts[first : first + BATCH], return_tensors="pt", padding=True)
        found += greedy(model, batch, forced, spec["banned"], job["newTokens"])
        scores += rescore(model, batch, encoded.labels[first : first + BATCH], 0 if forced is None else 1)
    return {"examples": examples, "loss": loss, "greedy": found, "scores": scores}


def main() -> None:
    job = json.load(sys.stdin.buffer)
    torch.set_num_threads(job["threads"])
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    json.dump([run(spec, job) for spec in job["models"]], sys.stdout)


if __name__ == "__main__":
    main()
