"""Translates with a Marian folder through transformers and CTranslate2. See ../parity/compare.ts."""

import importlib
import json
import sys
import tempfile
from itertools import groupby

import torch

# By name, so that this file's types check alike with and without the packages.
transformers = importlib.import_module("transformers")
ctranslate2 = importlib.import_module("ctranslate2")

BATCH_SIZE = 32


def batches_of(sources: list[list[int]]) -> list[list[int]]:
    """Indices of sentences of one length, so that a batch has one limit and no padding."""
    by_length = sorted(range(len(sources)), key=lambda i: len(sources[i]))
    groups = [list(group) for _, group in groupby(by_length, key=lambda i: len(sources[i]))]
    return [group[first : first + BATCH_SIZE] for group in groups for first in range(0, len(group), BATCH_SIZE)]


@torch.no_grad()
def main() -> None:
    job = json.load(sys.stdin.buffer)
    folder, threads = job["folder"], job["threads"]
    torch.set_num_threads(threads)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder).eval()
    with tempfile.TemporaryDirectory() as converted:
        ctranslate2.converters.TransformersConverter(folder).convert(converted, force=True)
        translator = ctranslate2.Translator(converted, intra_threads=threads)
    alpha = model.generation_config.length_penalty

    def with_transformers(batch: list[list[int]], beam: int, limit: int) -> list[list[int]]:
        output = model.generate(torch.tensor(batch), num_beams=beam, max_new_tokens=limit, forced_eos_token_id=None)
        return [row.tolist() for row in output]

    def with_ctranslate2(batch: list[list[int]], beam: int, limit: int) -> list[list[int]]:
        pieces = [tokenizer.convert_ids_to_tokens(ids) for ids in batch]
        penalty = 1 if alpha is None else alpha
        results = translator.translate_batch(pieces, beam_size=beam, length_penalty=penalty, max_decoding_length=limit)
        return [tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]

    sources = tokenizer(job["texts"]).input_ids
    answer = []
    for name, translate in (("transformers", with_transformers), ("CTranslate2", with_ctranslate2)):
        for beam in job["beams"]:
            texts = [""] * len(sources)
            for members in batches_of(sources):
                limit = min(len(sources[members[0]]) + job["extraTokens"], model.config.max_position_embeddings)
                for i, ids in zip(members, translate([sources[i] for i in members], beam, limit), strict=True):
                    texts[i] = tokenizer.decode(ids, skip_special_tokens=True)
            answer.append({"name": name, "beam": beam, "texts": texts})
    json.dump(answer, sys.stdout)


main()
