"""Files of a model on the Hugging Face Hub."""

import errno
import warnings
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub import errors as hub_errors

from keras_sscls.core import console, files
from keras_sscls.core.errors import SsclsError

_TIMEOUT = 5  # seconds


def fetch(repository: str, name: str) -> Path | None:
    """A model's file, from the cache or else downloaded; `None` if the model has none."""
    try:
        cached = hub.try_to_load_from_cache(repository, name)
        if cached is not None:  # a path, or a mark that there is no such file
            return Path(cached) if isinstance(cached, str) else None
        # One request first, because the download itself retries for half a minute.
        hub.get_hf_file_metadata(hub.hf_hub_url(repository, name), timeout=_TIMEOUT)
        with console.progress(f"fetching {repository}/{name}", None), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with hub.utils.disable_progress_bars():
                return Path(hub.hf_hub_download(repository, name))
    except hub_errors.RemoteEntryNotFoundError:
        return None
    except (hub_errors.HFValidationError, hub_errors.RepositoryNotFoundError) as error:
        raise SsclsError(
            f"hf://{repository} is no public model on Hugging Face. "
            "Check its OWNER/NAME, or set HF_TOKEN if it is private."
        ) from error
    except Exception as error:  # the client lets its transport's own errors through
        if isinstance(error, OSError) and error.errno in (*files.NO_ROOM, errno.EACCES):
            raise  # the cache's disk is the cause, and not the network
        response = getattr(error, "response", None)
        if response is not None and response.status_code == 404 and name != "config.json":
            return None  # a mirror's 404 does not say what is missing, but config.json was there
        cause = "no connection" if response is None else f"HTTP {response.status_code}"
        raise SsclsError(
            f"could not download {repository} ({cause}). Put config.json, vocab.txt, "
            f"tokenizer_config.json and model.safetensors from https://huggingface.co/{repository} "
            "in a folder, and give that folder in place of its name.\n"
            "This works offline: sscls train --data example-tickets --encoder words"
        ) from error
