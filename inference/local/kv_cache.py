"""llama.cpp's context, whose cache of keys and values is only as large as the work needs.

llama.cpp claims a context's whole cache at once: 800 MB for 4,096 tokens of some small models.
"""

import ctypes
import mmap
import sys
from collections.abc import Sequence

import llama_cpp
import numpy as np
from llama_cpp._internals import LlamaContext
from numpy.typing import NDArray

from mindgate.errors import ModelError

SIZE_STEP = 512

State = NDArray[np.uint8]


class KvCache:
    """For the scheduler's thread alone, apart from `set_interrupted`."""

    def __init__(self, llama: llama_cpp.Llama):
        self._llama = llama
        # llama.cpp asks after each operation whether to stop. A Python callback would wait for
        # the GIL hundreds of times a token, so C's strlen answers, from an empty or a filled flag.
        self._flag = ctypes.create_string_buffer(2)
        self._watch_flag()

    @property
    def size(self) -> int:
        return self._llama.n_ctx() if self._llama._ctx.ctx else 0

    def set_interrupted(self, interrupted: bool) -> None:
        self._flag.value = b"!" if interrupted else b""

    def resize(self, tokens: int) -> None:
        """Start again, empty, with room for this many."""
        llama = self._llama
        llama._ctx.close()  # type: ignore[no-untyped-call]
        llama.context_params.n_ctx = -(-tokens // SIZE_STEP) * SIZE_STEP
        try:
            llama._ctx = LlamaContext(model=llama._model, params=llama.context_params)
        except ValueError as error:
            raise ModelError(
                f"There is no memory for {tokens} tokens. Free some, or use a smaller model."
            ) from error
        self._watch_flag()

    def evaluate(self, tokens: Sequence[int], position: int) -> bool:
        """False when interrupted, with none of `tokens` kept."""
        self._llama._batch.set_batch(tokens, position, logits_all=False)
        try:
            self._llama._ctx.decode(self._llama._batch)
        except RuntimeError:
            if not self._flag.value:
                raise
            return False
        return True

    def logits(self) -> NDArray[np.float32]:
        pointer = llama_cpp.llama_get_logits_ith(self._llama.ctx, -1)
        return np.ctypeslib.as_array(pointer, shape=(self._llama.n_vocab(),))

    def remove(self, start: int, end: int = -1) -> bool:
        """Drop a range of positions. A recurrent model can only drop them all."""
        return not self.size or self._llama._ctx.kv_cache_seq_rm(0, start, end)

    def can_continue(self, positions: Sequence[int]) -> bool:
        """Whether it still holds every one of these that the next token will look at.

        A sliding-window model drops what has left its window, and a saved state omits it. Going
        back to an earlier position brings those tokens into the window again.
        """
        window = llama_cpp.llama_model_n_swa(self._llama.model)
        if not (window and positions):
            return True
        first_needed = next(at for at in positions if at >= positions[-1] + 1 - window)
        memory = llama_cpp.llama_get_memory(self._llama.ctx)
        return bool(0 <= llama_cpp.llama_memory_seq_pos_min(memory, 0) <= first_needed)

    def state_bytes(self) -> int:
        return int(llama_cpp.llama_state_seq_get_size(self._llama.ctx, 0))

    def save(self) -> State:
        # Mapped, so that the system gets it back: the heap would keep what snapshots leave.
        state = np.frombuffer(mmap.mmap(-1, self.state_bytes()), np.uint8)
        buffer = np.ctypeslib.as_ctypes(state)
        llama_cpp.llama_state_seq_get_data(self._llama.ctx, buffer, len(state), 0)
        return state

    def restore(self, state: State) -> bool:
        buffer = np.ctypeslib.as_ctypes(state)
        return bool(llama_cpp.llama_state_seq_set_data(self._llama.ctx, buffer, len(state), 0))

    def _watch_flag(self) -> None:
        libc = ctypes.CDLL("msvcrt" if sys.platform == "win32" else None)
        is_filled = ctypes.cast(libc.strlen, llama_cpp.ggml_abort_callback)
        llama_cpp.llama_set_abort_callback(self._llama.ctx, is_filled, ctypes.addressof(self._flag))
