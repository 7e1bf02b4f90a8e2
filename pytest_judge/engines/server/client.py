"""HTTP to one entry's server: its key, its retries, and its failures in plain words."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

lazy import httpx2
lazy import openai

from pytest_judge.engines.server import statuses
from pytest_judge.engines.server.replies import FINISHES, Completion
from pytest_judge.errors import JudgeError
from pytest_judge.models.entries import ServerEntry

_CONNECT_SECONDS = 10
_QUOTED_CHARACTERS = 400
# A shorter key is a placeholder, and blanking it could destroy an answer such as "A".
_SHORTEST_SECRET = 6
_TOO_LARGE = re.compile("(entity|content|payload) too large", re.IGNORECASE)
_FIXES = {
    401: "Put its key in an environment variable, and name that variable in api_key_env.",
    403: "Check that the key in api_key_env may use this model.",
    404: "Check 'model', and that 'url' ends where /chat/completions begins (often in /v1).",
    429: "Check your quota, lower 'concurrency', or raise 'retries'.",
}


class RefusedError(JudgeError):
    """The server objects to what the request holds."""

    def __init__(self, message: str, said: str) -> None:
        super().__init__(message)
        self.said = said  # the start of its complaint


class TooLongError(Exception):
    """The server, or something in front of it, objects to a prompt's length."""

    def __init__(self, said: str) -> None:
        super().__init__(said)
        self.said = said
        self.is_over_context = bool(statuses.OVER_CONTEXT.search(said))


class Client:
    def __init__(self, entry: ServerEntry) -> None:
        self._entry = entry
        self._key = _read_key(entry)
        self._where = f"{entry.name}: the server at {entry.url}"
        # A proxy named in the environment could read the key of a plain HTTP request.
        trust_env = str(entry.url).lower().startswith("https:")
        self._openai = openai.AsyncOpenAI(
            base_url=entry.url,
            api_key="set by _sign",
            max_retries=entry.retries,
            timeout=httpx2.Timeout(entry.timeout, connect=min(entry.timeout, _CONNECT_SECONDS)),
            http_client=openai.DefaultAsyncHttpxClient(
                follow_redirects=False,
                trust_env=trust_env,
                event_hooks={"request": [self._sign], "response": [statuses.correct]},
            ),
        )

    async def close(self) -> None:
        await self._openai.close()

    async def complete(self, body: Mapping[str, Any]) -> Completion:
        # No error is chained: the client's own messages quote the server, which may echo the key.
        try:
            response = await self._openai.post(
                "/chat/completions", content=json.dumps(body).encode(), cast_to=httpx2.Response
            )
        except openai.APIStatusError as error:
            raise self._status_error(error.response) from None
        except openai.APITimeoutError:
            raise JudgeError(
                f"{self._where} timed out. Check that it is up; if it is slow, raise 'timeout' "
                f"(now {self._entry.timeout:g} s) or lower 'concurrency'."
            ) from None
        except openai.APIError as error:
            raise JudgeError(
                f"{self._where} cannot be reached: {self._quote(str(error.__cause__ or error))}. "
                "Start it, or correct 'url'."
            ) from None
        return self._completion(self._redact(response.text))

    def _completion(self, text: str) -> Completion:
        try:
            completion = Completion.model_validate(json.loads(text))  # allows half a surrogate pair
        except ValueError, RecursionError:
            raise JudgeError(
                f"{self._where} sent no chat completion, but: {self._quote(text)}. Check 'url', "
                "and the server's log."
            ) from None
        if refusal := completion.choices[0].message.refused:
            raise JudgeError(
                f"{self._where} refused to answer: {self._quote(refusal)}. Use a model that "
                "will judge these texts."
            )
        if (reason := completion.choices[0].finish_reason) not in FINISHES:
            raise JudgeError(
                f"{self._where} broke off a reply, for the reason: {self._quote(str(reason))}. "
                "See the server's log."
            )
        return completion

    def _status_error(self, response: httpx2.Response) -> JudgeError | TooLongError:
        status = response.status_code
        inner = response.extensions.get(statuses.INNER_ERROR)
        said = self._quote(inner or response.text)
        fix = _FIXES.get(status, "See the server's log.")
        if response.has_redirect_location:
            said = self._quote(f"moved to {response.headers['location']}")
            fix = "Redirects are not followed, since the key would go too. Correct 'url'."
        elif status == 401:
            said = "unauthorised"  # some servers quote part of the key here
        what = f"HTTP 200 with an error {status} inside" if inner else f"HTTP {status}"
        message = f"{self._where} answered {what}: {said}. {fix}"
        if status not in (400, 403, 413, 422):
            return JudgeError(message)
        is_too_long = statuses.OVER_CONTEXT.search(said) or _TOO_LARGE.search(said)
        return TooLongError(said) if is_too_long else RefusedError(message, said)

    async def _sign(self, request: httpx2.Request) -> None:
        """Replace every header, since the client adds some from OPENAI_* variables."""
        request.extensions[statuses.RETRIES_TAKEN] = int(request.headers["x-stainless-retry-count"])
        request.headers.clear()
        request.headers.update(
            {
                "Host": request.url.netloc.decode(),
                "Accept": "application/json",
                "Content-Type": "application/json",
                "Content-Length": str(len(request.content)),
                "User-Agent": "pytest-judge",
                **({"Authorization": f"Bearer {self._key}"} if self._key else {}),
            }
        )

    def _redact(self, text: str) -> str:
        if len(self._key) < _SHORTEST_SECRET:
            return text
        # JSON may write any character with a backslash, or as its code.
        forms = (rf"(?:\\?{re.escape(each)}|(?i:\\u{ord(each):04x}))" for each in self._key)
        return re.sub("".join(forms), "[key]", text)

    def _quote(self, text: str) -> str:
        """A server's words, on one short line that is safe to print."""
        line = " ".join(self._redact(text).split())[:_QUOTED_CHARACTERS].rstrip(".")
        return "".join(filter(str.isprintable, line)) or "no message"


def _read_key(entry: ServerEntry) -> str:
    if entry.api_key_env is None:
        return ""
    key = os.environ.get(entry.api_key_env, "").strip()
    if not re.fullmatch("[!-~]+", key):
        problem = "holds a space or a character that is not ASCII" if key else "is not set"
        raise JudgeError(
            f"{entry.name}: {entry.api_key_env} {problem}. Set it to the server's key."
        )
    return key
