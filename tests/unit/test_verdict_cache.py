"""A cached dialogue concludes as a real one does, and runs only for replies that are new."""

import pytest

from grader.checks.dialogue import Round
from grader.judge.cache import STEP_BYTES, CachedDialogue, VerdictCache
from grader.wire.decode import Malformed


class Echo:
    """A dialogue of two rounds that concludes with its replies, and counts how often it is started."""

    def __init__(self, may_call_back=False):
        self.starts, self.may_call_back = 0, may_call_back

    def __call__(self):
        self.starts += 1
        first = yield Round(b"opening", 1, True, trials=["first trial"])
        if first == b"garbled":
            raise Malformed
        second = yield Round(b"after " + first, 1, False, self.may_call_back, trials=["second trial"])
        return first + second


def hold(cache, echo, *replies, key="question"):
    dialogue = CachedDialogue(cache, key, echo)
    for reply in replies:
        dialogue.reply(reply)
    return dialogue


def test_known_replies_are_answered_without_running():
    cache, echo = VerdictCache(), Echo()
    first, second = hold(cache, echo, b"a", b"b"), hold(cache, echo, b"a", b"b")
    assert first.conclusion == b"ab" and second.conclusion is first.conclusion and second.round is None
    assert hold(cache, echo, b"a").round.calls == b"after a"
    assert echo.starts == 1


def test_a_new_reply_catches_up_and_is_remembered_too():
    cache, echo = VerdictCache(), Echo()
    paths = [(b"a", b"b"), (b"a", b"c"), (b"d", b"b")]
    assert [hold(cache, echo, *path).conclusion for path in paths * 2] == [b"ab", b"ac", b"db"] * 2
    assert echo.starts == 3


def test_trials_are_not_kept_but_can_be_had_by_catching_up():
    cache, echo = VerdictCache(), Echo()
    hold(cache, echo, b"a", b"b")
    dialogue = hold(cache, echo, b"a")
    assert not dialogue.round.trials
    assert dialogue.round_with_trials().trials == ["second trial"]
    assert echo.starts == 2


def test_other_keys_share_nothing():
    cache, echo = VerdictCache(), Echo()
    for key in ("one", "other"):
        hold(cache, echo, b"a", b"b", key=key)
    assert echo.starts == 2


def test_without_a_key_nothing_is_remembered():
    cache = VerdictCache()
    assert hold(cache, Echo(), b"a", b"b", key=None).conclusion == b"ab"
    assert (cache.first_steps, cache.size) == ({}, 0)


def test_a_full_cache_starts_again_without_harm_to_dialogues_under_way():
    cache, echo = VerdictCache(byte_budget=10 * STEP_BYTES), Echo()
    under_way = hold(cache, echo, b"a")
    for number in range(20):
        assert hold(cache, echo, b"%d" % number, b"!").conclusion == b"%d!" % number
        assert cache.size <= cache.byte_budget
    assert b"0" not in hold(cache, echo).step.following
    under_way.reply(b"b")
    assert under_way.conclusion == b"ab"


def test_a_reply_larger_than_the_cache_is_not_kept():
    cache, large = VerdictCache(byte_budget=10 * STEP_BYTES), bytes(10 * STEP_BYTES)
    assert hold(cache, Echo(), b"a", large).conclusion == b"a" + large
    assert not cache.first_steps


def test_nothing_is_kept_once_a_call_may_call_back():
    cache, echo = VerdictCache(), Echo(may_call_back=True)
    hold(cache, echo, b"a")
    size = cache.size
    assert [hold(cache, echo, b"a", b"b").conclusion for _ in range(2)] == [b"ab", b"ab"]
    assert (cache.size, echo.starts) == (size, 3)


def test_a_malformed_reply_is_refused_every_time_and_spoils_nothing():
    cache, echo = VerdictCache(), Echo()
    for _ in range(2):
        with pytest.raises(Malformed):
            hold(cache, echo, b"garbled")
    assert hold(cache, echo, b"a", b"b").conclusion == b"ab"
