"""How messages travel between the judge and a child, and the page of memory that the two share.

A frame is a nonce, a length and MessagePack. A response repeats its request's nonce, so stray bytes that student code
writes to the channel are passed over.
"""

import msgspec

CHANNEL = 3  # a confined child's one descriptor that leads anywhere
NONCE_BYTES = 8
HEADER_BYTES = NONCE_BYTES + 4
READY = b"!"  # sent before any student code is read: a death before it is the grader's fault
START_SECONDS = 300  # that the judge waits for it
END = b"."  # orders the warm process to end its child
FOLDER_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR")  # in a child's environment, each names its scratch folder

# Exit statuses with which a child says that it gave up.
OUT_OF_MEMORY = 77
OUT_OF_SCRATCH = 78

# A child keeps its position in a shared page, which costs it nothing and says where it hung or died. Student code can
# write there too, so the judge uses it to share out time that it has already granted, and never to grant more.
PAGE_BYTES = 4096
STEP = 0  # the slot for the number of the running statement, or of the running job within its message
CALL = 1  # the slot for the number of the running call within its job
PID = 2  # the slot in which a wrapped child tells its id, before it is ready
STATUS = 3  # the slot in which its parent tells its exit status, after it has ended
NOWHERE = -1

_encode_into = msgspec.msgpack.Encoder().encode_into


def frame(nonce: bytes, message: object) -> bytearray:
    """Encodes a message behind its header, so that a large one is not copied again."""
    data = bytearray(HEADER_BYTES)
    _encode_into(message, data, HEADER_BYTES)
    data[:HEADER_BYTES] = nonce + (len(data) - HEADER_BYTES).to_bytes(4, "big")
    return data


def payload_length(header: bytes | bytearray) -> int:
    return int.from_bytes(header[NONCE_BYTES:HEADER_BYTES], "big")
