"""Errors by mask, within a fixed amount of memory."""

import numpy as np

_BYTES_PER_ENTRY = 130  # what Python spends on an entry besides the mask's bits


def mask_keys(masks: np.ndarray) -> list[bytes]:
    """A compact hashable form of each mask."""
    packed = np.ascontiguousarray(np.packbits(masks, axis=1))
    return packed.view(f"V{packed.shape[1]}").ravel().tolist()


class MaskCache:
    """When the newer half is full, it becomes the older half and the older half is forgotten."""

    def __init__(self, n_bits: int, max_bytes: int = 2**26) -> None:
        self._half = max(1, max_bytes // (n_bits // 8 + _BYTES_PER_ENTRY) // 2)
        self._newer: dict[bytes, float] = {}
        self._older: dict[bytes, float] = {}

    def __len__(self) -> int:
        return len(self._newer) + len(self._older)

    def get(self, key: bytes) -> float | None:
        error = self._newer.get(key)
        return self._older.get(key) if error is None else error

    def put(self, key: bytes, error: float) -> None:
        if len(self._newer) >= self._half:
            self._older, self._newer = self._newer, {}
        self._newer[key] = error

    def clear(self) -> None:
        self._older, self._newer = {}, {}
