"""Downloads from the Hugging Face hub."""

import functools
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub
from huggingface_hub import RepoFile, errors
from tqdm import tqdm

from pytest_judge.errors import JudgeError, unknown
from pytest_judge.models.catalog import ModelEntry

_QUIET_SECONDS = 0.5  # no bar for a file that arrives at once
_CHECKPOINT_FILES = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.*",
    "model*.safetensors",
)
_BY_HAND = "Or download the model yourself, and give its path."


def download(entry: ModelEntry, folder: Path) -> None:
    """Put the entry's GGUF file, or else its safetensors checkpoint, into `folder`."""
    repo = str(entry.repo)
    with _explained(entry):
        commit = huggingface_hub.model_info(repo, revision=entry.revision, timeout=30).sha
        tree = huggingface_hub.list_repo_tree(repo, revision=commit, recursive=True)
        sizes = {file.path: file.size for file in tree if isinstance(file, RepoFile)}
        names = _wanted(entry, list(sizes))
        size = tqdm.format_sizeof(sum(sizes[name] for name in names), "B")
        print(f"{entry.name}: downloading {size} from {repo}", file=sys.stderr, flush=True)
        # The hub's own bar is silent in CI and in xdist's workers, which have no terminal.
        progress: Any = functools.partial(tqdm, mininterval=1, delay=_QUIET_SECONDS)
        for name in names:
            huggingface_hub.hf_hub_download(
                repo, name, revision=commit, local_dir=folder, tqdm_class=progress
            )
            if name == "config.json":
                # Refuse an architecture before its gigabytes arrive.
                from pytest_judge.models.checkpoint import Config, read_json

                read_json(folder / name, Config)


def _wanted(entry: ModelEntry, names: Sequence[str]) -> list[str]:
    ggufs = [name for name in names if name.lower().endswith(".gguf")]
    if entry.file in ggufs:
        return [str(entry.file)]
    where = f"cannot download {entry.name} from {entry.repo}"
    if entry.file:
        problem = unknown("file", entry.file, ggufs) if ggufs else "it has no GGUF. Remove 'file'."
        raise JudgeError(f"{where}: {problem}")
    wanted = [name for form in _CHECKPOINT_FILES for name in names if fnmatchcase(name, form)]
    if not any(name.endswith(".safetensors") for name in wanted):
        fix = f'Add a file, such as file = "{ggufs[0]}".' if ggufs else "Check 'repo'."
        raise JudgeError(f"{where}: it has no safetensors. {fix}")
    return wanted


@contextmanager
def _explained(entry: ModelEntry) -> Iterator[None]:
    where = f"cannot download {entry.name} from {entry.repo}"
    try:
        yield
    except errors.RevisionNotFoundError as error:
        raise JudgeError(f"{where}: it has no revision {entry.revision}. Correct it.") from error
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        fix = (
            "Check the name; a gated or private model needs a token with access, in HF_TOKEN."
            if status in (401, 403, 404)
            else "Try again later."
        )
        raise JudgeError(f"{where}: the hub answered HTTP {status}. {fix} {_BY_HAND}") from error
    except errors.OfflineModeIsEnabled as error:
        raise JudgeError(f"{where}: HF_HUB_OFFLINE is set. Unset it. {_BY_HAND}") from error
    # The Xet downloader reports its failures as RuntimeError.
    except (httpx2.HTTPError, OSError, ValueError, RuntimeError) as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise JudgeError(
            f"{where}: {reason}. Check the network and the free disk space. {_BY_HAND}"
        ) from error
