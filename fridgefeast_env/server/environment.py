"""Checking the environment's variables, since a mistyped `FRIDGEFEAST_API_KEY` would leave a server open."""

import difflib
import os
import re
import warnings
from collections.abc import Iterable

PREFIX = "FRIDGEFEAST_"
# Each worker process of `serve` builds its own app, from the settings in this variable.
WORKER_VARIABLE = "FRIDGEFEAST_SERVER"
PREFIX_LIKENESS = 0.9  # as difflib measures it: one letter may be wrong
NAME_LIKENESS = 0.6

# Kubernetes and Docker describe each service in variables that start with its name, which may well be ours.
_SERVICE_NAME = re.compile(r".*_(SERVICE_HOST|SERVICE_PORT(_\w+)?|PORT_\d+_(TCP|UDP|SCTP)(_\w+)?)")
_SERVICE_ADDRESS = re.compile(r"(tcp|udp|sctp)://.*")


def is_service_address(value: object) -> bool:
    """Whether this is what a service named fridgefeast gets as `FRIDGEFEAST_PORT`, such as `tcp://10.0.0.7:80`."""
    return isinstance(value, str) and _SERVICE_ADDRESS.fullmatch(value) is not None


def check_variables(settings: Iterable[str]) -> None:
    """Refuse a variable that nearly names one of the settings, and warn of any other that looks like ours."""
    names = [setting.upper() for setting in settings]
    known = {PREFIX + name for name in names} | {WORKER_VARIABLE}
    for variable, value in os.environ.items():
        name = _after_prefix(variable.upper())
        if name is None or variable.upper() in known:
            continue
        if _SERVICE_NAME.fullmatch(variable) or is_service_address(value):
            continue
        if nearest := difflib.get_close_matches(name, names, n=1, cutoff=NAME_LIKENESS):
            raise ValueError(f"the variable {variable} is no setting; did you mean {PREFIX}{nearest[0]}?")
        warnings.warn(f"the variable {variable} is no setting of the server, and has no effect on it", stacklevel=2)


def _after_prefix(variable: str) -> str | None:
    """The rest of a name that starts with our prefix, or with a misspelling such as `FRIDGE_FEAST_`."""
    likeness, end = max(
        (difflib.SequenceMatcher(None, variable[:end], PREFIX).ratio(), end)
        for end in range(len(PREFIX) - 1, len(PREFIX) + 2)
    )
    return variable[end:] if likeness >= PREFIX_LIKENESS else None
