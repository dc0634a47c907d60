"""Reads the path of a folder as JSON, and prints what TensorBoard finds there: by tag, each step with its value.

`accumulated` is what it shows. `stored` is every event in the files, also those that a restart would hide.
"""

import importlib
import json
import sys
from collections import defaultdict
from pathlib import Path

# By name, since it has no types.
accumulator = importlib.import_module("tensorboard.backend.event_processing.event_accumulator")
loader = importlib.import_module("tensorboard.backend.event_processing.event_file_loader")

Series = dict[str, list[tuple[int, float]]]


def accumulated(folder: Path) -> Series:
    events = accumulator.EventAccumulator(str(folder), size_guidance={"scalars": 0}).Reload()
    return {tag: [(each.step, each.value) for each in events.Scalars(tag)] for tag in events.Tags()["scalars"]}


def stored(folder: Path) -> Series:
    series: Series = defaultdict(list)
    for path in sorted(folder.iterdir()):
        for event in loader.LegacyEventFileLoader(str(path)).Load():
            for value in event.summary.value:
                series[value.tag].append((event.step, value.simple_value))
    return series


def main() -> None:
    folder = Path(json.load(sys.stdin.buffer))
    json.dump({"accumulated": accumulated(folder), "stored": stored(folder)}, sys.stdout)


if __name__ == "__main__":
    main()
