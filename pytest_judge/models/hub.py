"""Downloads from the Hugging Face hub, or from its cache on this machine when offline."""

import functools
import json
import shutil
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx2
import huggingface_hub
from huggingface_hub import RepoFile, constants, errors
from huggingface_hub.utils import build_hf_headers, http_backoff  # type: ignore[attr-defined]
from tqdm import tqdm

from pytest_judge.errors import JudgeError
from pytest_judge.models.entries import OnHub

type Choose = Callable[[Sequence[str]], Sequence[str]]
"""Picks the files to download from a repository's names, or raises `JudgeError`."""

_LOOKUP_SECONDS = 30
_LONGEST_WAIT = 24 * 86_400  # a socket's poll counts milliseconds in 31 bits
_QUIET_SECONDS = 0.5  # no bar for a file that arrives at once
_NONSENSE = "the hub's answer makes no sense. Check any proxy, and HF_ENDPOINT."
_BY_HAND = "Or download the model yourself, and give its path."


def download(entry: OnHub, folder: Path, choose: Choose, check: Callable[[Path], object]) -> None:
    """Put the chosen files into `folder`. `check` sees each one before the next is fetched."""
    where = f"cannot download {entry.name} from {entry.repo}"
    revision = entry.revision or "main"
    if constants.HF_HUB_OFFLINE:
        _copy_cached(entry, folder, choose, where)
        return
    # Behind a slow mirror these may be set to years, which overflows on connecting.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, _LONGEST_WAIT)
    with _explained(where, revision):
        commit = _commit(entry.repo, revision)
        tree = huggingface_hub.list_repo_tree(entry.repo, revision=commit, recursive=True)
        sizes = {file.path: file.size for file in tree if isinstance(file, RepoFile)}
    try:
        names = choose(list(sizes))
    except JudgeError as error:
        raise JudgeError(f"{where}: {error}") from error
    size = tqdm.format_sizeof(sum(sizes[name] for name in names), "B")
    print(f"{entry.name}: downloading {size} from {entry.repo}", file=sys.stderr, flush=True)
    # The hub's own bar is silent in CI and in xdist's workers, which have no terminal.
    progress: Any = functools.partial(tqdm, mininterval=1, delay=_QUIET_SECONDS)
    for name in names:
        with _explained(where, revision), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Not enough free disk space")  # the error will say so
            huggingface_hub.hf_hub_download(
                entry.repo, name, revision=commit, local_dir=folder, tqdm_class=progress
            )
        check(folder / name)


def _commit(repo: str, revision: str) -> str:
    # Not `model_info`: of the library's calls, it alone gives up at the first 429.
    response = http_backoff(
        "GET",
        f"{constants.ENDPOINT}/api/models/{repo}/revision/{quote(revision, safe='')}",
        headers=build_hf_headers(),
        timeout=_LOOKUP_SECONDS,
        retry_on_exceptions=(),
        retry_on_status_codes=429,
    )
    huggingface_hub.hf_raise_for_status(response)
    return str(response.json()["sha"])


def _copy_cached(entry: OnHub, folder: Path, choose: Choose, where: str) -> None:
    missing = JudgeError(
        f"{where}: HF_HUB_OFFLINE is set, and the Hugging Face cache does not hold it. Unset "
        f"that. {_BY_HAND}"
    )
    known = entry.file or "config.json"
    found = huggingface_hub.try_to_load_from_cache(entry.repo, known, revision=entry.revision)
    if not isinstance(found, str):
        raise missing
    snapshot = Path(found.removesuffix(str(Path(known))))
    files = {
        file.relative_to(snapshot).as_posix() for file in snapshot.rglob("*") if file.is_file()
    }
    try:
        names = choose(sorted(files))
    except JudgeError as error:
        raise missing from error
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(snapshot / name, folder / name)


@contextmanager
def _explained(where: str, revision: str) -> Iterator[None]:
    try:
        yield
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
    except (json.JSONDecodeError, LookupError, TypeError) as error:
        raise JudgeError(f"{where}: {_NONSENSE}") from error
    # The Xet downloader reports its failures as RuntimeError.
    except (httpx2.HTTPError, OSError, ValueError, RuntimeError) as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise JudgeError(
            f"{where}: {reason}. Check the network and the free disk space. {_BY_HAND}"
        ) from error
