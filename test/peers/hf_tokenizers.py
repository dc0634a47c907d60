"""Has transformers save a small tokenizer of each family, laid out as the published one is."""

import importlib
import io
import json
from pathlib import Path
from typing import Any

import sentencepiece
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoTokenizer
from transformers.models.nllb.tokenization_nllb import FAIRSEQ_LANGUAGE_CODES as NLLB_LANGUAGES

# Its classes are made when it is imported, so mypy cannot see them.
spm_schema = importlib.import_module("sentencepiece.sentencepiece_model_pb2")

DATA = Path(__file__).parents[3] / "shared/data/multi30k"
PIECES = 900
FAIRSEQ_SPECIALS = ["<s>", "<pad>", "</s>", "<unk>"]
T5_IDS = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
MADLAD_PIECES = ["\n", "<2de>", "<2en>", "<2fr>", "<2pt>", "<2zh_Hant>", "<2back_translated>"]

# By family: how SentencePiece is trained, and tokenizer_config.json.
FAMILIES: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "t5": (T5_IDS, {"tokenizer_class": "T5Tokenizer", "clean_up_tokenization_spaces": True}),
    "mt5": ({**T5_IDS, "byte_fallback": True}, {"tokenizer_class": "T5Tokenizer", "extra_ids": 0}),
    "madlad": (
        {
            "byte_fallback": True,
            "user_defined_symbols": MADLAD_PIECES,
            "normalization_rule_name": "identity",
            "remove_extra_whitespaces": False,
        },
        {"tokenizer_class": "T5Tokenizer", "extra_ids": 0, "pad_token": "<s>"},
    ),
    "m2m100": ({"model_type": "bpe"}, {"tokenizer_class": "M2M100Tokenizer"}),
    "nllb": ({"model_type": "bpe"}, {"tokenizer_class": "NllbTokenizer"}),
    "mbart50": ({}, {"tokenizer_class": "MBart50Tokenizer"}),
    "bart": ({}, {"tokenizer_class": "BartTokenizer"}),
}


def sentences() -> list[str]:
    return [line for name in ("val.en", "val.de") for line in (DATA / name).read_text("utf-8").splitlines()]


def train_pieces(family: str) -> tuple[bytes, list[str]]:
    """A SentencePiece model, and its pieces."""
    written = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences()),
        model_writer=written,
        **{"vocab_size": PIECES, "character_coverage": 1.0, "num_threads": 1, "minloglevel": 2, **FAMILIES[family][0]},
    )
    model = spm_schema.ModelProto.FromString(written.getvalue())
    if family == "mt5":
        for i in reversed(range(100)):
            model.pieces.add(piece=f"▁<extra_id_{i}>", score=0, type=model.SentencePiece.USER_DEFINED)
    return model.SerializeToString(), [piece.piece for piece in model.pieces]


def write_ids(folder: Path, names: list[str]) -> None:
    (folder / "vocab.json").write_text(json.dumps({name: i for i, name in enumerate(names)}))


def save_vocabulary(family: str, folder: Path) -> None:
    """Only the files that the published folders had before transformers 5."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tokenizer_config.json").write_text(json.dumps(FAMILIES[family][1]))
    if family == "bart":
        learner = ByteLevelBPETokenizer()
        learner.train_from_iterator(sentences(), PIECES, special_tokens=FAIRSEQ_SPECIALS, show_progress=False)
        learner.save_model(str(folder))
        write_ids(folder, [*sorted(learner.get_vocab(), key=learner.token_to_id), "<mask>"])
        return
    model, pieces = train_pieces(family)
    name = "spiece.model" if family in ("t5", "mt5", "madlad") else "sentencepiece.bpe.model"
    (folder / name).write_bytes(model)
    if family == "m2m100":
        # In an order of its own, and without a few of the pieces.
        kept = [piece for i, piece in enumerate(pieces[3:]) if i % 97 != 96]
        write_ids(folder, FAIRSEQ_SPECIALS + kept[::2] + kept[1::2])


def save_tokenizer(family: str, folder: Path) -> int:
    """Returns the rows of a model for it, which in some families are more than the tokenizer's ids."""
    save_vocabulary(family, folder)
    if family == "nllb":
        # From the SentencePiece model alone, transformers 5 leaves the languages out.
        names = enumerate([*NLLB_LANGUAGES, "<mask>"], PIECES + 1)
        added = {"added_tokens_decoder": {i: {"content": name, "special": True} for i, name in names}}
        (folder / "tokenizer_config.json").write_text(json.dumps(FAMILIES[family][1] | added))
    tokenizer = AutoTokenizer.from_pretrained(folder)
    tokenizer.save_pretrained(folder)
    if family == "m2m100":
        return int(tokenizer.vocab_size + len(tokenizer.lang_code_to_id) + tokenizer.num_madeup_words)
    return len(tokenizer) + {"t5": 28, "mt5": 12, "nllb": 2}.get(family, 0)
