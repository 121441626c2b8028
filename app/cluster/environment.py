"""What a worker needs before it may start, and the operator's settings as Aegra's variables."""

import math
import os
from importlib.util import find_spec
from pathlib import Path

from ...core.errors import InputError
from ...state.settings import Settings
from ..server.api import check_token
from ..server.listening import token_of
from ..server.processes import TOKEN_VARIABLE


def required_token(settings: Settings) -> str:
    if (token := token_of(settings)) is None:
        raise InputError(f"a worker needs a token, on loopback too. Set {TOKEN_VARIABLE}, or serve.token_file.")
    check_token(token)
    return token


def aegra_variables(settings: Settings, config: Path) -> dict[str, str]:
    """Translate the settings for Aegra. What is missing is refused, as Aegra would use well-known defaults."""
    if not config.is_file():
        raise InputError("no such file. Aegra's configuration is deploy/aegra.json in owlsmith's source.", str(config))
    for name in ("DATABASE_URL", "REDIS_URL"):
        if not os.environ.get(name):
            raise InputError(f"a worker needs {name}.")
    if settings.artifacts is None:
        raise InputError("a worker needs a folder that all workers share. Set OWLSMITH_ARTIFACTS, or artifacts.")
    return {
        "AEGRA_CONFIG": str(config.absolute()),
        "REDIS_BROKER_ENABLED": "true",
        "CRON_ENABLED": "false",
        "ENV_MODE": "PRODUCTION",  # a line of JSON for each entry of the log
        "WORKER_COUNT": "1",
        "N_JOBS_PER_WORKER": str(settings.serve.max_running),
        "BG_JOB_TIMEOUT_SECS": str(math.ceil(settings.serve.run_timeout)),
    }


def require_aegra() -> None:
    if not find_spec("aegra_api"):
        raise InputError('a worker needs Python 3.12 or later, and the extra: pip install ".[cluster]"')
