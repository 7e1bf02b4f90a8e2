"""The process that holds the sandbox: a line of JSON in for each script, and a line out."""

import json
import os
import sys
from typing import Any

lazy import eryx


def serve() -> None:
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    # eryx lends these three to the script, which must not reach the pipes or the terminal.
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        os.dup2(nothing, stream.fileno())
    for line in requests:
        print(json.dumps(_run(**json.loads(line))), file=replies, flush=True)


def _run(script: str, limits: dict[str, int], most_characters: int) -> dict[str, Any]:
    try:
        ran = eryx.Sandbox(resource_limits=eryx.ResourceLimits(**limits)).execute(script)
    except eryx.ResourceLimitError:
        return {"ending": "out of fuel"}
    except eryx.ExecutionError:
        return {"ending": "crashed"}
    except (eryx.EryxError, TimeoutError) as error:
        return {"failure": str(error).partition("\n")[0]}
    if len(ran.result_json or "") > most_characters:
        return {"ending": "too much output"}
    return {"ending": "finished", "result": ran.result if isinstance(ran.result, str) else ""}


if __name__ == "__main__":
    serve()
