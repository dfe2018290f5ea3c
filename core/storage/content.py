"""Reading and writing records in LangGraph's store."""

from collections.abc import Iterable, Mapping
from typing import Any

from langgraph.store.base import BaseStore, GetOp, Item, Op, PutOp, Result

from mindgate.storage.generations import Address
from mindgate.storage.ids import decode, encode

Record = dict[str, Any]

_BATCH = 1000  # one statement each, well within SQLite's limit on parameters
_EVERYTHING = 2**62


class Content:
    def __init__(self, store: BaseStore) -> None:
        self.store = store

    def read(self, address: Address, collection: str, keys: Iterable[str]) -> dict[str, Record]:
        namespace = _namespace(address, collection)
        items = self._in_batches([GetOp(namespace, encode(key)) for key in keys])
        return {decode(item.key): item.value for item in items if isinstance(item, Item)}

    def read_all(self, address: Address, collection: str) -> dict[str, Record]:
        items = self.store.search(_namespace(address, collection), limit=_EVERYTHING)
        return {decode(item.key): item.value for item in sorted(items, key=lambda item: item.key)}

    def write(self, address: Address, collection: str, records: Mapping[str, Record]) -> None:
        namespace = _namespace(address, collection)
        self._in_batches([PutOp(namespace, encode(key), value) for key, value in records.items()])

    def remove(self, address: Address, collection: str, keys: Iterable[str]) -> None:
        namespace = _namespace(address, collection)
        self._in_batches([PutOp(namespace, encode(key), None) for key in keys])

    def _in_batches(self, ops: list[Op]) -> list[Result]:
        batches = (ops[start : start + _BATCH] for start in range(0, len(ops), _BATCH))
        return [result for batch in batches for result in self.store.batch(batch)]


def _namespace(address: Address, collection: str) -> tuple[str, ...]:
    """Every namespace is equally deep, so a search by prefix finds one collection only."""
    return ("spaces", *address.labels, encode(collection))
