"""Every limit and its default. `THRICE_<NAME>` in the environment changes one."""

import math
import os
from typing import Self

from pydantic import BaseModel, PositiveFloat, PositiveInt, ValidationError

from agentcore.errors import InputError

MB = 1024 * 1024


class _Settings(BaseModel, frozen=True):
    @classmethod
    def from_environment(cls) -> Self:
        names = {name: f"THRICE_{name.upper()}" for name in cls.model_fields}
        try:
            return cls.model_validate(
                {name: os.environ[key] for name, key in names.items() if key in os.environ}
            )
        except ValidationError as error:
            raise InputError(
                *(f"{names[str(item['loc'][0])]}: {item['msg']}." for item in error.errors())
            ) from None


class UploadLimits(_Settings, frozen=True):
    upload_mb: PositiveInt = 50
    unpacked_mb: PositiveInt = 200
    unpacked_files: PositiveInt = 10_000
    max_tasks: PositiveInt = 1000
    max_trials: PositiveInt = 20
    suite_runs: PositiveInt = 300


class RunLimits(_Settings, frozen=True):
    step_cap: PositiveInt = 20
    time_limit: PositiveFloat = 120
    memory_mb: PositiveInt = 1024
    processes: PositiveInt = 128
    disk_mb: PositiveInt = 100
    output_kb: PositiveInt = 1024
    run_tokens: PositiveInt = 500_000
    run_cost: PositiveFloat | None = None  # in dollars
    call_tokens: PositiveInt = 8192

    def at_most(self, seconds: float | None) -> Self:
        return self.model_copy(update={"time_limit": min(self.time_limit, seconds or math.inf)})
