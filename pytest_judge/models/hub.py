"""Downloads from the Hugging Face hub."""

import functools
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub
from huggingface_hub import RepoFile, errors
from tqdm import tqdm

from pytest_judge.errors import JudgeError, unknown
from pytest_judge.models.checkpoint import Config, read_json
from pytest_judge.models.entries import HubEntry

_LOOKUP_SECONDS = 30
_QUIET_SECONDS = 0.5  # no bar for a file that arrives at once
_CHECKPOINT_FILES = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.*",
    "model*.safetensors",
)
_NONSENSE = "the hub's answer makes no sense. Check any proxy, and HF_ENDPOINT."
_BY_HAND = "Or download the model yourself, and give its path."

_Files = tuple[str | None, dict[str, int]]  # a commit, and the size of each file in it


class _NotOfferedError(Exception):
    """The hub answered, but not with what the entry asks for."""


def download(entry: HubEntry, folder: Path) -> None:
    """Put the entry's GGUF file, or else its safetensors checkpoint, into `folder`."""
    repo = entry.repo
    with _explained(f"cannot download {entry.name} from {repo}", entry.revision or "main"):
        if entry.file:
            commit, sizes = _gguf_file(repo, entry.file, entry.revision)
        else:
            commit, sizes = _checkpoint_files(repo, entry.revision)
        size = tqdm.format_sizeof(sum(sizes.values()), "B")
        print(f"{entry.name}: downloading {size} from {repo}", file=sys.stderr, flush=True)
        # The hub's own bar is silent in CI and in xdist's workers, which have no terminal.
        progress: Any = functools.partial(tqdm, mininterval=1, delay=_QUIET_SECONDS)
        for name in sizes:
            huggingface_hub.hf_hub_download(
                repo, name, revision=commit, local_dir=folder, tqdm_class=progress
            )
            if name == "config.json":  # refuse an architecture before its gigabytes arrive
                read_json(folder / name, Config)


def _gguf_file(repo: str, file: str, revision: str | None) -> _Files:
    url = huggingface_hub.hf_hub_url(repo, file, revision=revision)
    try:
        found = huggingface_hub.get_hf_file_metadata(url, timeout=_LOOKUP_SECONDS)
    except errors.RemoteEntryNotFoundError as error:
        ggufs = _ggufs(_all_files(repo, revision)[1])
        problem = unknown("file", file, ggufs) if ggufs else "it has no GGUF. Remove 'file'."
        raise _NotOfferedError(problem) from error
    if found.commit_hash is None:  # a proxy's own page, say
        raise _NotOfferedError(_NONSENSE)
    return found.commit_hash, {file: found.size or 0}


def _checkpoint_files(repo: str, revision: str | None) -> _Files:
    commit, sizes = _all_files(repo, revision)
    wanted = [name for form in _CHECKPOINT_FILES for name in sizes if fnmatchcase(name, form)]
    if not any(name.endswith(".safetensors") for name in wanted):
        ggufs = _ggufs(sizes)
        fix = f'Add a file, such as file = "{ggufs[0]}".' if ggufs else "Check 'repo'."
        raise _NotOfferedError(f"it has no safetensors. {fix}")
    return commit, {name: sizes[name] for name in wanted}


def _all_files(repo: str, revision: str | None) -> _Files:
    commit = huggingface_hub.model_info(repo, revision=revision, timeout=_LOOKUP_SECONDS).sha
    tree = huggingface_hub.list_repo_tree(repo, revision=commit, recursive=True)
    return commit, {file.path: file.size for file in tree if isinstance(file, RepoFile)}


def _ggufs(names: Iterable[str]) -> list[str]:
    return [name for name in names if name.lower().endswith(".gguf")]


@contextmanager
def _explained(where: str, revision: str) -> Iterator[None]:
    try:
        yield
    except _NotOfferedError as error:
        raise JudgeError(f"{where}: {error}") from error
    except errors.RevisionNotFoundError as error:
        raise JudgeError(f"{where}: it has no revision {revision}. Correct it.") from error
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
    except (json.JSONDecodeError, LookupError, TypeError) as error:
        raise JudgeError(f"{where}: {_NONSENSE}") from error
    # The Xet downloader reports its failures as RuntimeError.
    except (httpx2.HTTPError, OSError, ValueError, RuntimeError) as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise JudgeError(
            f"{where}: {reason}. Check the network and the free disk space. {_BY_HAND}"
        ) from error
