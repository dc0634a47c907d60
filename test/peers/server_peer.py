"""Calls a server through libretranslatepy. Reads one JSON value from standard input and prints one."""

import json
import sys
from urllib.error import HTTPError

from libretranslatepy import LibreTranslateAPI


def main() -> None:
    question = json.load(sys.stdin)
    url, text = question["url"], question["text"]
    client = LibreTranslateAPI(url, question["key"])
    answer = {
        "translated": client.translate(text, "en", "de"),
        "automatic": client.translate(text, "auto", "de"),
        "detected": client.detect(text),
        "languages": client.languages(),
    }
    try:
        LibreTranslateAPI(url, "wrong").translate(text, "en", "de")
    except HTTPError as error:
        answer["refused"] = error.code
    try:
        client.translate("a" * 20_000_000, "en", "de")
    except HTTPError as error:
        answer["tooLong"] = error.code
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main()
