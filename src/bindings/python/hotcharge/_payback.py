"""Judges when_hot()'s functions by the payback rule.

Only the rule's first test is used: the time that a compile would have saved so far is as much as it
costs. The second test bets on seconds of work to come, and would make a short run pay.
"""

from . import _library, _sampling, _switch
from ._when_hot import USUAL_COST_MS, Candidate, cpu_ms, source_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from weakref import ReferenceType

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


_accounts: "dict[ReferenceType[Candidate], _Account]" = {}
_is_sampling = False


def _open_accounts(newcomers: "list[ReferenceType[Candidate]]") -> None:
    count = len(newcomers)  # other threads may add more
    for reference in newcomers[:count]:
        if candidate := reference():
            try:
                _accounts[reference] = _Account(candidate)
            except OSError as error:
                candidate.give_up_unseen(error)
    del newcomers[:count]


def _close_accounts_unless_charged() -> None:
    frames = _library.FRAMES[int(_library.read_setting("frames"))]
    while frames != "script" and _accounts:
        if candidate := _accounts.popitem()[0]():
            candidate.give_up_unseen(f"the setting frames is {frames}, and must be script")


def review(newcomers: "list[ReferenceType[Candidate]]") -> int:
    """Takes on the newcomers, arms each function that is due, and returns how many still wait."""
    global _is_sampling
    if not _is_sampling:
        _sampling.hold()
        _is_sampling = True
    _open_accounts(newcomers)
    _close_accounts_unless_charged()

    usual_cost_ms = _library.read_setting("cost") or USUAL_COST_MS
    sharers: dict[int, int] = {}
    for account in _accounts.values():
        sharers[account.code] = sharers.get(account.code, 0) + 1
    for reference, account in list(_accounts.items()):
        candidate = reference()
        saved_ms = account.spent_ms(sharers[account.code]) * PART_SAVED
        if not candidate or not candidate.right_to_compile:  # gone, or compiled for a caller
            del _accounts[reference]
        elif saved_ms > 0 and saved_ms >= candidate.cost_or(usual_cost_ms):
            del _accounts[reference]
            _switch.arm(candidate)

    if not _accounts:
        _is_sampling = False
        _sampling.release()
    return len(_accounts)
