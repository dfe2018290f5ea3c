"""The tokens that the model holds now, and how to swap them for others."""

import ctypes
from collections.abc import Sequence
from itertools import pairwise

import llama_cpp

from mindgate.inference.local.evaluated import Evaluated, Wanted
from mindgate.inference.local.kv_cache import SIZE_STEP, KvCache
from mindgate.inference.local.prefix_cache import PrefixCache, Snapshot

USUAL_SIZE = 2 * SIZE_STEP
# Fewer tokens than this are evaluated about as fast as a snapshot is copied.
_WORTH_A_COPY = 8
_LONGEST_TOKEN_BYTES = 1024


class Context:
    """For the scheduler's thread alone."""

    def __init__(self, llama: llama_cpp.Llama, cache: PrefixCache):
        self.kv = KvCache(llama)
        self._cache = cache
        self._vocab = llama._model.vocab
        self._held = Evaluated()

    def __len__(self) -> int:
        return len(self._held)

    def evaluate(self, tokens: Sequence[int]) -> bool:
        """False when interrupted, with none of `tokens` kept."""
        if (needed := len(self) + len(tokens)) > self.kv.size:
            held = self.save()
            self._replace(held, needed)
            if len(self) < len(held.held):
                return False
        is_evaluated = False
        try:
            is_evaluated = self.kv.evaluate(tokens, self._held.end)
        finally:
            if is_evaluated:
                self._held = self._held.followed_by(tokens)
            else:
                self._truncate(len(self))
        return is_evaluated

    def ends_reply(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_is_eog(self._vocab, token))

    def is_control(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_is_control(self._vocab, token))

    def spell(self, token: int) -> bytes:
        buffer = ctypes.create_string_buffer(_LONGEST_TOKEN_BYTES)
        length = llama_cpp.llama_token_to_piece(self._vocab, token, buffer, len(buffer), 0, True)
        return buffer.raw[:length]

    def save(self) -> Snapshot:
        return Snapshot(self._held, self.kv.save())

    def resume(self, paused_at: Snapshot, keep: bool) -> None:
        """`keep` caches what gets dropped."""
        if keep:
            self._cache_held()
        self._replace(paused_at, self.kv.size)

    def switch_to(self, wanted: Wanted, keep: bool) -> None:
        """Hold as long a start of the prompt as is known."""
        reusable = len(self._held.reusable(wanted))
        closest = self._cache.closest(wanted)
        goes_on = self._held.is_of(wanted.conversation)
        if keep and not goes_on and len(self) - reusable >= _WORTH_A_COPY:
            self._cache_held()
        # A paused task may need a large context again at once.
        needed = max(len(wanted.tokens) + 1, 0 if keep else self.kv.size)
        if closest and len(closest.held.reusable(wanted)) - reusable >= _WORTH_A_COPY:
            self._replace(closest, needed)
        self._keep(self._held.reusable(wanted), wanted.conversation)
        if not self._fits(needed):
            self._replace(self.save() if len(self) else None, needed)
            self._keep(range(len(self)), wanted.conversation)

    def _cache_held(self) -> None:
        if len(self):
            self._cache.add(self._held, self.kv)

    def _fits(self, needed: int) -> bool:
        """Large enough, and not still large from a long prompt that is over."""
        return needed <= self.kv.size <= max(needed, USUAL_SIZE) + SIZE_STEP

    def _replace(self, snapshot: Snapshot | None, needed: int) -> None:
        self._truncate(0)
        needed = max(needed, len(snapshot.held) if snapshot else 0)
        if not self._fits(needed):
            self.kv.resize(max(needed, USUAL_SIZE))
        if snapshot and self.kv.restore(snapshot.state):
            self._held = snapshot.held

    def _truncate(self, length: int) -> None:
        self._keep(range(length), self._held.conversation)

    def _keep(self, indexes: Sequence[int], conversation: str) -> None:
        kept = self._held.only(indexes, conversation)
        gaps = [(a + 1, b) for a, b in pairwise(kept.positions) if b > a + 1]
        is_trimmed = all(self.kv.remove(*span) for span in [*gaps, (kept.end, -1)])
        if not (is_trimmed and self.kv.can_continue(kept.positions)):
            self.kv.remove(0)
            kept = Evaluated(conversation=conversation)
        self._held = kept
