"""Makes a response's status and headers say what happened, so that the client retries rightly."""

import json
import re
from typing import Any

lazy import httpx2

OVER_CONTEXT = re.compile(
    r"context[ _](size|length|window)|max_model_len|maximum model length"
    r"|(prompt|input) is too long",
    re.IGNORECASE,
)
# Keys in the `extensions` of a request and of a response.
RETRIES_TAKEN = "pytest_judge.retries_taken"
INNER_ERROR = "pytest_judge.inner_error"

# For an error that gives no number. Any other counts as the server's own fault.
_STATUSES = {
    r"rate.?limit|too.many.requests|quota|resource.exhausted": 429,
    r"api.key|authenticat|unauthori[sz]ed": 401,
    rf"invalid.(request|argument)|bad.?request|{OVER_CONTEXT.pattern}": 400,
}
_HINTS_BELIEVED = 2
_MINUTE = 60


async def correct(response: httpx2.Response) -> None:
    body = await response.aread()
    if response.is_success and (error := _inner_error(body)):
        response.extensions[INNER_ERROR] = json.dumps(error, ensure_ascii=False)
        response.status_code = _status_of(error)
    if response.status_code == 429:
        if b"insufficient_quota" in body:  # this one does not pass with time
            response.headers["x-should-retry"] = "false"
        wait_out_the_limit(response.headers, response.request.extensions[RETRIES_TAKEN])


def wait_out_the_limit(headers: httpx2.Headers, retries_taken: int) -> None:
    """Limits are often per minute, and the client's own four waits add up to 8 seconds."""
    is_hinted = "retry-after" in headers or "retry-after-ms" in headers
    if is_hinted and retries_taken < _HINTS_BELIEVED:
        return
    hint = headers.get("retry-after", "")
    asked = int(hint) if re.fullmatch("[0-9]{1,9}", hint) else 0
    headers.pop("retry-after-ms", None)
    headers["retry-after"] = str(max(asked, min(4**retries_taken, _MINUTE)))


def _inner_error(body: bytes) -> Any:
    """A gateway that has already sent its 200 reports a failure in the body, or in the choice."""
    try:
        parsed = json.loads(body)
    except ValueError, RecursionError:
        return None
    match parsed:
        case {"error": error} if error:
            return error
        case {"choices": [{"error": error}, *_]} if error:
            return error
        case [{"error": error}, *_]:
            return error
        case {"object": "error"}:
            return parsed
        case {"choices": [{"finish_reason": "error"}, *_]}:
            return {"finish_reason": "error"}
    return None


def _status_of(error: Any) -> int:
    fields = error if isinstance(error, dict) else {}
    for name in ("code", "status", "status_code"):
        if re.fullmatch("[45][0-9][0-9]", code := str(fields.get(name))):
            return int(code)
    said = str(error)
    return next((code for words, code in _STATUSES.items() if re.search(words, said, re.I)), 500)
