"""Variation and comparison of masks, a whole population at a time."""

import numpy as np

from pymoo_fs.scoring.cache import mask_keys


def random_cells(n_cells: int, rate: float, rng: np.random.Generator) -> np.ndarray:
    """Flat indices, each present with the chance `rate`. Only those present cost a draw."""
    return rng.choice(n_cells, rng.binomial(n_cells, rate), replace=False, shuffle=False)


def flip(masks: np.ndarray, rate: float, rng: np.random.Generator) -> np.ndarray:
    """Flip each bit with the chance `rate`."""
    flipped = masks.copy()
    flipped.flat[random_cells(masks.size, rate, rng)] ^= True
    return flipped


def flip_balanced(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Flip each bit with the chance 1 / (1 + the number of bits like it in its mask)."""
    size = masks.sum(axis=1, keepdims=True)
    alike = np.where(masks, size, masks.shape[1] - size)
    return masks ^ (rng.random(masks.shape) < 1 / (alike + 1))


def tails(cuts: np.ndarray, n_bits: int) -> np.ndarray:
    """For each cut, the mask of the positions from there on."""
    step = np.arange(2 * n_bits) >= n_bits
    return np.lib.stride_tricks.sliding_window_view(step, n_bits)[n_bits - cuts]


def segments(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """For each row, the mask of the positions between two distinct inner cuts."""
    n, n_bits = shape
    inner = max(n_bits - 1, 2)
    first = rng.integers(inner, size=n)
    second = (first + 1 + rng.integers(inner - 1, size=n)) % inner
    return np.logical_xor(*(tails(np.minimum(1 + cut, n_bits), n_bits) for cut in (first, second)))


def exchange(first: np.ndarray, second: np.ndarray, where: np.ndarray) -> np.ndarray:
    """Both children of pairs that exchange some of their bits: [2 x pair, bit]."""
    changes = (first ^ second) & where
    return np.vstack([first ^ changes, second ^ changes])


def draw_set_bits(
    masks: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have a set bit, and `count` of each one's, with replacement: [count, row]."""
    n_bits, cells = masks.shape[1], np.flatnonzero(masks)
    edges = np.searchsorted(cells, n_bits * np.arange(len(masks) + 1))
    rows = np.flatnonzero(sizes := np.diff(edges))
    drawn = edges[rows] + (rng.random((count, len(rows))) * sizes[rows]).astype(int)
    return rows, cells[drawn] % n_bits


def swap(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """In each mask, clear a random set bit and set a random bit that was clear."""
    swapped = masks.copy()
    for candidates in (masks, ~masks):
        swapped[draw_set_bits(candidates, 1, rng)] ^= True
    return swapped


def is_among(masks: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Which masks equal one of the others."""
    known = set(mask_keys(others))
    return np.array([key in known for key in mask_keys(masks)], bool)


def overlaps(masks: np.ndarray) -> np.ndarray:
    """How many features each pair of masks shares. The diagonal holds their sizes."""
    bits = masks[:, masks.any(axis=0)].astype(np.float32)
    return (bits @ bits.T).astype(float)


def hamming(masks: np.ndarray) -> np.ndarray:
    """In how many bits each pair of masks differs."""
    shared = overlaps(masks)
    return shared.diagonal()[:, None] + shared.diagonal() - 2 * shared
