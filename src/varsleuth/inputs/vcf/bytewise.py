"""Reading many short fields of a text at once, eight bytes at a time."""

import numpy as np
from numpy.typing import NDArray

Offsets = NDArray[np.int64]
Flags = NDArray[np.bool_]

_WORD = 8
_EVERY_BYTE = 0x0101010101010101
_LOW_BYTES = np.array([2 ** (8 * count) - 1 for count in range(_WORD + 1)], np.uint64)


class Text:
    """Bytes, and operations on spans of them. A span is a start and an exclusive end."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.bytes = np.frombuffer(content, np.uint8)
        padded = content.ljust(_WORD)
        self._words = np.ndarray(len(padded) - _WORD + 1, "<u8", padded, strides=(1,))

    def word(self, starts: Offsets, ends: Offsets) -> NDArray[np.uint64]:
        """Return up to eight first bytes of each span. Spans must not lie in the last eight."""
        words: NDArray[np.uint64] = self._words[np.minimum(starts, len(self._words) - 1)]
        words &= _LOW_BYTES.take(ends - starts, mode="clip")
        return words

    def ends_with(self, starts: Offsets, ends: Offsets, suffix: bytes) -> Flags:
        """Return which spans end with `suffix`."""
        found: Flags = ends - starts >= len(suffix)
        for back in range(len(suffix), 0, -_WORD):
            part = suffix[-back:][:_WORD]
            found &= self.word(ends - back, ends - back + len(part)) == int.from_bytes(
                part, "little"
            )
        return found

    def changes(self, starts: Offsets, ends: Offsets) -> Offsets:
        """Return the spans whose first sixteen bytes differ from those of the span before."""
        changed = np.ones(len(starts), np.bool_)
        first = self.word(starts, ends)
        changed[1:] = first[1:] != first[:-1]
        if (ends - starts).max(initial=0) > _WORD:
            second = self.word(starts + _WORD, ends)
            changed[1:] |= second[1:] != second[:-1]
        return np.flatnonzero(changed)

    def integers(self, starts: Offsets, ends: Offsets) -> NDArray[np.int64]:
        """Return the number that each span spells in 1 to 16 digits, or else -1."""
        middles = np.maximum(starts, ends - _WORD)
        high, high_valid = self._digits(starts, middles)
        low, low_valid = self._digits(middles, ends)
        valid = high_valid & low_valid & (ends > starts) & (middles - starts <= _WORD)
        return np.where(valid, high * 10**_WORD + low, -1)

    def _digits(self, starts: Offsets, ends: Offsets) -> tuple[NDArray[np.int64], Flags]:
        """Parse up to eight digits: join neighbours into pairs, then fours, then the eight."""
        digits = self.word(starts, ends) ^ (ord("0") * _EVERY_BYTE)
        digits <<= (8 * (_WORD - (ends - starts))).view(np.uint64)
        valid = ((digits + 6 * _EVERY_BYTE) | digits) & (0xF0 * _EVERY_BYTE) == 0
        digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF
        digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF
        digits = (digits * 10_000 + (digits >> 32)) & 0xFFFFFFFF
        return digits.view(np.int64), valid

    def gather(self, starts: Offsets, ends: Offsets) -> NDArray[np.uint8]:
        """Return many short spans end to end."""
        lengths = ends - starts
        offsets = np.repeat(ends - lengths.cumsum(), lengths)
        offsets += np.arange(len(offsets))
        return self.bytes.take(offsets)

    def join(self, starts: Offsets, ends: Offsets) -> bytes:
        """Return long spans end to end, copying each run of adjacent ones at once."""
        if not len(starts):
            return b""
        gaps = starts[1:] != ends[:-1]
        runs = map(slice, starts[np.r_[True, gaps]].tolist(), ends[np.r_[gaps, True]].tolist())
        return b"".join(map(self.content.__getitem__, runs))
