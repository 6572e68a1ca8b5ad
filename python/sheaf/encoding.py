"""Where bytes lie: in their parent, or in an asset that is named by their hash."""

import hashlib
import struct
import zlib
from dataclasses import dataclass, field
from typing import Callable, Iterable, NamedTuple, Sequence

# common/scene/format/writer.c gives the reasons for these figures.
MIN_ASSET_SIZE = 256 << 10
MAX_RUN_IN_ROOT = 4 << 10
MEAN_PACK_EXCESS = 1 << 20
MAX_PACK_SIZE = 4 << 20

BLOB_INLINE, BLOB_IN_ASSET = b"\0", b"\1"

#: Keeps an asset, given its hash and its bytes.
Store = Callable[[bytes, bytes], None]


def hash_of(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=32).digest()


def u32(value: int) -> bytes:
    return struct.pack("<I", value)


@dataclass
class Encoded:
    """Bytes that are being put together, and the size of each asset that they need, by its hash."""

    data: bytearray = field(default_factory=bytearray)
    assets: dict[bytes, int] = field(default_factory=dict)

    def add(self, other: "Encoded") -> None:
        self.data += other.data
        self.assets.update(other.assets)

    def add_asset(self, data: bytes, store: Store) -> None:
        name = hash_of(data)
        store(name, data)
        self.data += name
        self.assets[name] = len(data)

    def add_blob(self, data: bytes, min_asset_size: int, store: Store) -> None:
        if len(data) >= min_asset_size:
            self.data += BLOB_IN_ASSET
            self.add_asset(data, store)
        else:
            self.data += BLOB_INLINE + u32(len(data)) + data


def ends_pack(run: Encoded, node: Encoded) -> bool:
    """It depends on the last node's bytes, so that to insert or change one leaves the other packs alone."""
    return len(run.data) >= MAX_PACK_SIZE or (len(run.data) >= MIN_ASSET_SIZE and
                                              zlib.crc32(node.data) % MEAN_PACK_EXCESS < len(node.data))


class Runs(NamedTuple):
    """Consecutive runs of a list, each with its count of nodes and its blob."""

    number: int
    encoded: Encoded


def encode_runs(nodes: Iterable[Encoded], min_asset_size: int, store: Store) -> Runs:
    runs: list[tuple[int, Encoded]] = []
    count, run = 0, Encoded()
    for node in nodes:
        count += 1
        run.add(node)
        if ends_pack(run, node):
            runs.append((count, run))
            count, run = 0, Encoded()
    if count:
        runs.append((count, run))
    whole = Encoded()
    for count, run in runs:
        whole.add(Encoded(bytearray(u32(count)), run.assets))
        whole.add_blob(bytes(run.data), min_asset_size, store)
    return Runs(len(runs), whole)


def encode_list(groups: Sequence[Runs]) -> Encoded:
    whole = Encoded(bytearray(u32(sum(group.number for group in groups))))
    for group in groups:
        whole.add(group.encoded)
    return whole
