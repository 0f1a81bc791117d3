"""Keys wait their turn, so that each reaches what the one before it opened, however fast they come."""

import asyncio
from collections import deque
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.command import CommandPalette
from textual.message_pump import MessagePump
from textual.screen import Screen
from textual.widget import Widget
from textual.worker import Worker, get_current_worker

_IN_ORDER = (events.Key, events.Paste, events.MouseDown, events.MouseUp)
_POLL_SECONDS = 0.005
_QUIET_SWEEPS = 2  # one carries a key up to its action, and the next carries what the action posted


class TypeAhead:
    """Textual hands a key to whatever has the focus as it arrives, before earlier keys have had their effect."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._waiting: deque[events.Event] = deque()
        self._let_through: events.Event | None = None
        self._delivery: Worker[None] | None = None
        self._flows: dict[Worker[Any], Screen[Any] | None] = {}  # each with the last dialog that it opened

    @property
    def is_idle(self) -> bool:
        """Every key so far has had its effect."""
        return self._delivery is None or self._delivery.is_finished

    def holds_back(self, event: events.Event) -> bool:
        """Whether the event has been kept, to be posted to the app again in its turn."""
        if not isinstance(event, _IN_ORDER) or event.is_forwarded or event is self._let_through:
            return False
        if isinstance(event, events.Key) and event.key == "ctrl+c":  # the way out of a long wait, as in a shell
            self._waiting.clear()
            self._flows.clear()
        self._waiting.append(event)
        if self.is_idle:
            self._delivery = self._app.run_worker(self._deliver(), group="keys")
        return True

    def wait_for(self, flow: Worker[Any]) -> None:
        """Hold keys back while this works."""
        self._flows[flow] = None

    def pass_to(self, dialog: Screen[Any]) -> None:
        """The present flow needs keys for as long as this dialog is open."""
        flow = get_current_worker()
        if flow in self._flows:
            self._flows[flow] = dialog

    def release(self) -> None:
        """What is left of the present flow may be slow, and opens nothing."""
        self._flows.pop(get_current_worker(), None)

    def _is_working(self) -> bool:
        self._flows = {flow: dialog for flow, dialog in self._flows.items() if not flow.is_finished}
        if any(dialog not in self._app.screen_stack for dialog in self._flows.values()):
            return True
        return any(isinstance(worker.node, CommandPalette) and not worker.is_finished for worker in self._app.workers)

    async def _deliver(self) -> None:
        if self._let_through is None or self._flows:  # the app has only just started, or a flow has no key behind it
            await self._settle()
        while self._waiting:
            self._let_through = self._waiting.popleft()
            self._app.post_message(self._let_through)
            await _catch_up(self._app)
            await self._settle()

    async def _settle(self) -> None:
        """Wait until no flow is working, and messages have stopped moving the focus."""
        quiet_sweeps = 0
        while quiet_sweeps < _QUIET_SWEEPS and self._app.screen_stack:
            while self._is_working():
                quiet_sweeps = 0
                await asyncio.sleep(_POLL_SECONDS)
            listener = self._listener()
            for node in listener.ancestors_with_self:
                await _catch_up(node)
            quiet_sweeps += 1
            if self._is_working() or (self._app.screen_stack and self._listener() is not listener):
                quiet_sweeps = 0

    def _listener(self) -> Widget:
        return self._app.focused or self._app.screen


async def _catch_up(node: MessagePump) -> None:
    """Wait until the node has handled every message that it has now, or has been removed."""
    reached = asyncio.Event()
    if node.call_later(reached.set):
        while node.is_attached and not reached.is_set():
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await reached.wait()
