"""What every engine offers."""

from collections.abc import Generator, Sequence
from typing import Protocol

from pytest_judge.records import JudgeInfo, Reply, Request

type Replies[R: Request] = Generator[tuple[R, Reply]]


class Engine[R: Request](Protocol):
    """A judge that answers requests. Making one is cheap: it loads when first asked."""

    @property
    def info(self) -> JudgeInfo: ...

    def key(self, request: R) -> str | None:
        """Everything that decides the reply, as text. None if replies must not be reused."""

    def stream(self, requests: Sequence[R]) -> Replies[R]:
        """Answer distinct requests, each as soon as it is done. Failures raise `JudgeError`.

        Nothing is cut to fit: a request with no room gets a reply that finishes as "too_long".
        """

    def close(self) -> None:
        """Free the model or the connection. The engine may be asked again afterwards."""
