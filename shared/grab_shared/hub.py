"""Model files from the Hugging Face hub, at a pinned revision."""

import logging
from dataclasses import dataclass
from pathlib import Path

from grab_shared.errors import ModelError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class HubFile:
    repository: str
    revision: str
    name: str
    megabytes: int  # 0 if that is not known

    def fetch(self) -> Path:
        """The cached copy if there is one, with no request made. Otherwise say how big it is, and download it."""
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        cached = try_to_load_from_cache(self.repository, self.name, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)
        size = f" ({self.megabytes:,} MB)" if self.megabytes else ""
        log.info("Downloading %s from %s%s.", self.name, self.repository, size)
        try:
            return Path(hf_hub_download(self.repository, self.name, revision=self.revision))
        except Exception as error:  # its HTTP clients, its transfer library and the disk each raise their own
            cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".").removesuffix(": None")
            raise ModelError(f"{self.name} can't be downloaded from {self.repository}: {cause}.") from error
