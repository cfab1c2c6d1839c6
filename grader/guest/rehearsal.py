"""Serves a tiny sample before the first fork, so that Python fills its caches once, and not again in every child."""

import sys
from copy import copy

from grader.guest.imports import restore_importing
from grader.guest.server import Server
from grader.model.source import Block, Source
from grader.wire.calls import CallAnswer, encode_calls
from grader.wire.messages import Ask, Job, Load, Prepare, Setup
from grader.wire.tree import Tree

_TIMES = 10  # Python specialises a function once it has run a few times
_SAMPLE = "import math\nimport numpy as np\ndef sample(x):\n    return x, 2\n"
_SETUP = Setup({"sample": "rehearsal"}, frozenset(), (), (), ("numpy",), 0)


def rehearse(server: Server) -> None:
    """Has a copy of a server load and call the sample, and undoes what that does to this process."""
    if sys.version_info < (3, 12):
        sys._clear_type_cache()  # or a child writes to the page of each name that it pushes out of that cache
    copied, streams = copy(server), (sys.stdout, sys.stderr)
    copied.setup, copied.callers, copied.position = _SETUP, {}, [0, 0]
    source = Source("rehearsal.py", [Block("rehearsal.py", _SAMPLE)], may_answer=True)
    job = Job("sample", encode_calls([CallAnswer([Tree(1.0)])]), byte_budget=1000, is_first=True)
    for _ in range(_TIMES):
        copied.respond(Prepare([source], False, [], None, import_here=False, analyse=False, may_take_shortcut=True))
        copied.respond(Load())
        copied.respond(Ask([job]))
        restore_importing()
        del sys.modules["rehearsal"]
    sys.stdout, sys.stderr = streams
