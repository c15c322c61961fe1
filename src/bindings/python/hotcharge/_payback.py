"""Judges when_hot()'s functions by the payback rule.

Only the rule's first test is used: the time that a compile would have saved so far is as much as it
costs. The second test bets on seconds of work to come, and would make a short run pay.
"""

import weakref

from . import _library, _sampling, _switch
from ._when_hot import USUAL_COST_MS, Candidate, cpu_ms, source_of

PART_SAVED = 0.9  # as in the library's rule


class _Account:
    """The time of one function, with its callees', since it was decorated."""

    def __init__(self, candidate: Candidate) -> None:
        self.code = _library.code_of_script(*source_of(candidate.plain.__code__))
        self.last_cpu_ms = cpu_ms()
        self.unsampled_ms = max(self.last_cpu_ms - candidate.made_ms, 0)
        self.open_ms = 0.0
        self.last_total_ms = _library.total_ms(self.code)
        self.sampled_ms = 0.0

    def spent_ms(self, sharers: int) -> float:
        """Closures of one `def` look the same to a sample, and each would need its own compile."""
        total_ms = _library.total_ms(self.code)
        was_reset = total_ms < self.last_total_ms
        self.sampled_ms += (total_ms - (0 if was_reset else self.last_total_ms)) / sharers
        self.last_total_ms = total_ms
        now_ms = cpu_ms()
        self.open_ms += max(now_ms - self.last_cpu_ms, 0)  # a fork sets the clock back
        self.last_cpu_ms = now_ms
        # It is taken to have been as busy before the account was opened, for at most as long.
        return self.sampled_ms * (1 + self.unsampled_ms / max(self.open_ms, self.unsampled_ms, 1))


_accounts: weakref.WeakKeyDictionary[Candidate, _Account] = weakref.WeakKeyDictionary()
_is_sampling = False


def review(newcomers: list[weakref.ReferenceType[Candidate]]) -> int:
    """Takes on the newcomers, arms each function that is due, and returns how many still wait."""
    global _is_sampling
    if not _is_sampling:
        _sampling.hold()
        _is_sampling = True
    count = len(newcomers)  # other threads may add more
    for candidate in filter(None, (reference() for reference in newcomers[:count])):
        _accounts[candidate] = _Account(candidate)
    del newcomers[:count]

    usual_cost_ms = _library.read_setting("cost") or USUAL_COST_MS
    accounts = list(_accounts.items())
    sharers: dict[int, int] = {}
    for _, account in accounts:
        sharers[account.code] = sharers.get(account.code, 0) + 1
    for candidate, account in accounts:
        saved_ms = account.spent_ms(sharers[account.code]) * PART_SAVED
        if saved_ms > 0 and saved_ms >= candidate.cost_or(usual_cost_ms):
            _switch.arm(candidate)
            del _accounts[candidate]
        elif not candidate.right_to_compile:  # it was compiled for a caller's sake
            del _accounts[candidate]

    if not _accounts:
        _is_sampling = False
        _sampling.release()
    return len(_accounts)
