"""Chunk files: a line of JSON, the blocks' arrays, and a CRC-32 of both."""

import json
import secrets
import zlib
from dataclasses import dataclass

import numpy as np

from survtui import paths
from survtui.arrays import Array
from survtui.core.calibration import Calibration
from survtui.store.folder import RunFolder
from survtui.store.manifest import Manifest

_FULL = 250  # replicates; a smaller chunk is replaced by a longer one, so that slow runs leave few files


@dataclass
class Block:
    """Consecutive replicates of one scenario. Both count from 0 here."""

    scenario: int
    start: int
    values: Array  # replicates x folds x columns; NaN where something failed
    selected: Array  # replicates x folds x bytes: one bit for each term of each selecting method
    reasons: list[tuple[str, str]]  # the statuses and messages of the failures
    codes: Array | None  # replicates x columns: 0, or 1 + a position in `reasons`
    calibration: Calibration | None


class DamagedChunk(Exception):
    pass


def encode(blocks: list[Block]) -> bytes:
    header = [[b.scenario, b.start, len(b.values), b.calibration, b.reasons] for b in blocks]
    parts = [json.dumps(header).encode(), b"\n"]
    for block in blocks:
        parts += [block.values.astype("<f8").tobytes(), block.selected.tobytes()]
        if block.codes is not None:
            parts.append(block.codes.astype("<u4").tobytes())
    content = b"".join(parts)
    return content + zlib.crc32(content).to_bytes(4, "little")


def decode(content: bytes, manifest: Manifest) -> list[Block]:
    if len(content) < 8 or zlib.crc32(memoryview(content)[:-4]) != int.from_bytes(content[-4:], "little"):
        raise DamagedChunk
    offset = content.find(b"\n") + 1

    def take(dtype: str, *shape: int) -> Array:
        nonlocal offset
        array: Array = np.ndarray(shape, dtype, content, offset)
        offset += array.nbytes
        return array

    blocks = []
    try:
        for scenario, start, count, calibration, reasons in json.loads(content[:offset]):
            info = manifest.scenarios[scenario]
            layout = manifest.layouts[info.layout]
            values = take("<f8", count, info.folds, len(layout.columns))
            selected = take("u1", count, info.folds, layout.selection_bytes)
            codes = take("<u4", count, len(layout.columns)) if reasons else None
            solved = calibration and Calibration(*calibration)
            blocks.append(Block(scenario, start, values, selected, list(map(tuple, reasons)), codes, solved))
    except (ValueError, TypeError, IndexError):
        raise DamagedChunk from None
    if offset != len(content) - 4:
        raise DamagedChunk
    return blocks


class ChunkWriter:
    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._blocks: list[Block] = []
        self._unsaved = False
        self._number, self._sitting = len(folder.chunk_names()) + 1, secrets.token_hex(3)

    def add(self, block: Block) -> None:
        self._blocks.append(block)
        self._unsaved = True

    def save(self) -> None:
        if not self._unsaved:
            return
        self._folder.chunk_folder.mkdir(exist_ok=True)
        path = self._folder.chunk_folder / f"{self._number:06d}-{self._sitting}.chunk"
        paths.write_atomic(path, encode(self._blocks), mode=self._folder.file_mode)
        self._unsaved = False
        if is_full(self._blocks):
            self._blocks, self._number = [], self._number + 1


def is_full(blocks: list[Block]) -> bool:
    """A full chunk never changes again."""
    return sum(len(block.values) for block in blocks) >= _FULL
