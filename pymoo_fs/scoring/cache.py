"""Scores by mask, within a fixed amount of memory."""

import numpy as np

Score = tuple[float, float]  # the error and the mean loss

_BYTES_PER_ENTRY = 220  # what Python spends on an entry besides the mask's bits


def mask_keys(masks: np.ndarray) -> list[bytes]:
    """A compact hashable form of each mask."""
    packed = np.ascontiguousarray(np.packbits(masks, axis=1))
    return packed.view(f"V{packed.shape[1]}").ravel().tolist()


class MaskCache:
    """When the newer half is full, it becomes the older half and the older half is forgotten."""

    def __init__(self, n_bits: int, max_bytes: int = 2**26) -> None:
        self._half = max(1, max_bytes // (n_bits // 8 + _BYTES_PER_ENTRY) // 2)
        self._newer: dict[bytes, Score] = {}
        self._older: dict[bytes, Score] = {}

    def __len__(self) -> int:
        return len(self._newer) + len(self._older)

    def get(self, key: bytes) -> Score | None:
        score = self._newer.get(key)
        return self._older.get(key) if score is None else score

    def put(self, key: bytes, score: Score) -> None:
        if len(self._newer) >= self._half:
            self._older, self._newer = self._newer, {}
        self._newer[key] = score

    def clear(self) -> None:
        self._older, self._newer = {}, {}
