"""Whether a video file is whole, by the lengths that its container declares. FFmpeg plays on past such faults."""

import struct
from pathlib import Path
from typing import BinaryIO

MATROSKA, SEGMENT, CLUSTER = 0x1A45DFA3, 0x18538067, 0x1F43B675
MEDIA_BOXES = (b"mdat", b"moov", b"moof")


def is_whole(path: Path) -> bool:
    """True also for a container that declares no lengths, such as MPEG's."""
    end = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(4)
        check = _riff if head == b"RIFF" else _matroska if int.from_bytes(head) == MATROSKA else _boxes
        file.seek(0)
        return check(file, end)


def _boxes(file: BinaryIO, end: int) -> bool:
    """MP4 and QuickTime. Some phones append data of their own, which is no box."""
    while len(header := file.read(16)) == 16:
        size, name, long_size = struct.unpack(">I4sQ", header)
        size = long_size if size == 1 else size
        if size < 8 or file.tell() - 16 + size > end:
            return size < 8 or name not in MEDIA_BOXES
        file.seek(size - 16, 1)
    return True


def _riff(file: BinaryIO, end: int) -> bool:
    while (header := file.read(8))[:4] == b"RIFF":
        size = int.from_bytes(header[4:], "little")
        # A writer that cannot seek leaves the length open.
        if size != 0xFFFFFFFF and file.tell() + size > end:
            return False
        file.seek(size + size % 2, 1)
    return True


def _matroska(file: BinaryIO, end: int) -> bool:
    while file.tell() < end:
        (name, name_bytes), (coded, size_bytes) = _variable(file), _variable(file)
        if not 0 < name_bytes <= 4 or not size_bytes:
            return False
        size = coded - (1 << 7 * size_bytes)
        left_open = size == (1 << 7 * size_bytes) - 1
        if not left_open and file.tell() + size > end:
            return False
        if name == SEGMENT and size and not left_open:
            end = file.tell() + size
        if name not in (SEGMENT, CLUSTER) and not left_open:
            file.seek(size, 1)
    return True


def _variable(file: BinaryIO) -> tuple[int, int]:
    """A number whose leading zeros give its length, and that length in bytes, which is 0 if there is no such number."""
    first = file.read(1)
    if first in (b"", b"\0"):
        return 0, 0
    length = 9 - first[0].bit_length()
    return int.from_bytes(first + file.read(length - 1)), length
