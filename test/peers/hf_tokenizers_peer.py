"""Gets tokenizer folders, or encodes and decodes with them by AutoTokenizer: JSON in on standard input, JSON out."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

sys.modules["torch"] = None  # type: ignore[assignment]  # no tokenizer uses it, and importing it takes seconds

from hf_tokenizers import save_tokenizer, save_vocabulary  # noqa: E402
from huggingface_hub import snapshot_download  # noqa: E402
from transformers import AutoTokenizer  # noqa: E402

TOKENIZER_FILES = ["config.json", "*token*.json", "spiece.model", "vocab.json", "merges.txt"]


def save(root: Path, family: str) -> int:
    """In three folders: as published, as transformers 5 saves it, and with words that a fine-tune added."""
    save_vocabulary(family, root / f"{family}-old")
    rows = save_tokenizer(family, root / family)
    if family != "m2m100":  # whose added words would take the ids of its languages
        tokenizer = AutoTokenizer.from_pretrained(root / family)
        tokenizer.add_tokens(["Ő", "{", "Dragoman"])
        tokenizer.save_pretrained(root / f"{family}-words")
    return rows


def download(root: Path, name: str) -> None:
    snapshot = snapshot_download(name, allow_patterns=TOKENIZER_FILES)
    shutil.copytree(snapshot, root / name, ignore=shutil.ignore_patterns("*.safetensors", "*.bin"))


def tokenize(job: dict[str, Any]) -> dict[str, Any]:
    tokenizer = AutoTokenizer.from_pretrained(job["folder"], model_max_length=10**9)
    if job.get("language"):
        tokenizer.src_lang = job["language"]
    return {
        "encoded": tokenizer(job["texts"], add_special_tokens=False)["input_ids"],
        "decoded": [tokenizer.decode(tokens) for tokens in job["tokenLists"]],
        "tags": tokenizer.convert_tokens_to_ids(job["tags"]),
        "sentence": tokenizer(job["sentence"])["input_ids"],
    }


def main() -> None:
    question = json.load(sys.stdin.buffer)
    for name in question.get("download", []):
        download(Path(question["root"]), name)
    rows = [save(Path(question["root"]), family) for family in question.get("save", [])]
    json.dump({"rows": rows, "answers": [tokenize(job) for job in question.get("jobs", [])]}, sys.stdout)


if __name__ == "__main__":
    main()
