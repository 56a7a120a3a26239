"""Settings, each read from the environment as RIDELENS_<NAME>."""

from functools import cache
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="RIDELENS_", env_ignore_empty=True)

    home: Path = Field(default_factory=lambda: user_data_path("ridelens"))
    token: str | None = None
    """The access token. Setting it turns local mode off."""
    max_upload_mb: float = 250
    job_workers: int = 2
    inline_effort: float = 150_000
    """Rows times an analysis's effort, above which it runs as a job."""


@cache
def settings() -> Settings:
    loaded = Settings()
    loaded.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return loaded
