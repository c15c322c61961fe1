"""The ways in which a run can fall short."""


class UsageError(Exception):
    """A bad argument or input file. Nothing is run."""


class Failure(Exception):
    """One benchmark went wrong. The others still run."""


class Missing(Exception):
    """A peer or a program is not here, so what needs it is skipped."""
