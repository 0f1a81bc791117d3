"""A second process for everything that compiles or fits, so that the app never waits and never crashes with it."""

import asyncio
import os
import pickle
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, ParamSpec, TypeVar

from survtui.engine.launch import collect_garbage_seldom, python_command
from survtui.errors import SurvtuiError, explain

_PATIENCE = 1.5  # seconds that an abandoned call may go on before its process is replaced


_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Helper:
    """The app's end of the helper process, which is started at the first call."""

    def __init__(self, on_compiling: Callable[[], None]) -> None:
        self.is_compiling = False
        self._on_compiling = on_compiling
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._abandoned: asyncio.Task[Any] | None = None

    async def call(
        self, job: Callable[_Arguments, _Result], *arguments: _Arguments.args, **keywords: _Arguments.kwargs
    ) -> _Result:
        """Call a job from `deferred` in the helper process. Whatever it raises arrives as a SurvtuiError."""
        async with self._turn:
            await self._wait_out_abandoned()
            exchange = asyncio.create_task(self._exchange(partial(job, *arguments, **keywords)))
            try:
                answer = await asyncio.shield(exchange)
            except asyncio.CancelledError:
                self._abandoned = exchange
                raise
        if isinstance(answer, SurvtuiError):
            raise answer
        return answer

    async def _wait_out_abandoned(self) -> None:
        deadline = time.monotonic() + _PATIENCE
        while self._abandoned and not self._abandoned.done():
            if time.monotonic() > deadline and not self.is_compiling:
                self.end()
            await asyncio.wait([self._abandoned], timeout=0.1)

    async def _exchange(self, job: Callable[[], Any]) -> Any:
        from survtui.study import plugins

        if self._process is None:
            command, environment = python_command("survtui.tui.helper")
            pipe = asyncio.subprocess.PIPE
            self._process = await asyncio.create_subprocess_exec(
                *command,
                stdin=pipe,
                stdout=pipe,
                stderr=asyncio.subprocess.DEVNULL,
                env=environment,
                start_new_session=True,
            )
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        try:
            requests.write(pickle.dumps((list(plugins.loaded.values()), job)))
            while not (size := int.from_bytes(await answers.readexactly(8))):
                self._set_compiling(True)  # that is what an empty answer says
            return pickle.loads(await answers.readexactly(size))
        except (asyncio.IncompleteReadError, ConnectionError):
            self.end()
            return SurvtuiError("the process that was doing this died. Is memory short?")
        finally:
            self._set_compiling(False)

    def _set_compiling(self, compiling: bool) -> None:
        if compiling != self.is_compiling:
            self.is_compiling = compiling
            self._on_compiling()

    def end(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()

    async def close(self) -> None:
        process = self._process
        self.end()
        if process:
            await process.wait()


def _serve() -> None:
    collect_garbage_seldom()
    from survtui.engine.local_pool import exit_with_parent
    from survtui.numerics.jit import when_compiling
    from survtui.study import plugins

    exit_with_parent(os.getppid())
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a plugin prints must not be taken for an answer

    def send(content: bytes) -> None:
        answers.write(len(content).to_bytes(8) + content)
        answers.flush()

    when_compiling(lambda: send(b""))
    requests = os.fdopen(0, "rb")
    while requests.peek(1):
        loaded, job = pickle.load(requests)
        try:
            for plugin in loaded:
                plugins.activate(plugin)
            answer = job()
        except SurvtuiError as error:
            answer = error
        except Exception as error:
            answer = SurvtuiError(explain(error))
        send(pickle.dumps(answer))


if __name__ == "__main__":
    _serve()
