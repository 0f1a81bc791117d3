"""Follow a run's folder, whoever is running it."""

import asyncio
import time
from collections import deque
from collections.abc import Callable

from survtui.present.glance import glances_of, opening_glance
from survtui.present.legend import method_meanings
from survtui.present.stats import Stat, stats_of
from survtui.results.run import Results
from survtui.results.solved_stat import solved_column
from survtui.store.folder import RUNNING, RunFolder

_BLOCKS_AT_ONCE = 100
_BUSY_SHARE = 0.04  # of one core, for following a run however large it is


class Watch:
    """Making one reads the whole run, so do that in a thread."""

    def __init__(self, folder: RunFolder) -> None:
        self.folder, self.status = folder, folder.status()
        self.name = folder.name
        self.results = Results(folder)
        self.failures = self.results.failures()
        self.stats = stats_of(self.results)
        solved = None
        if self.results.manifest.solve:
            column = solved_column(self.results.scenarios[0])
            solved = next((stat for stat in self.stats if stat.covers(column)), None)
        self.glances = glances_of(self.stats)
        self.glance = opening_glance(self.results, self.glances, solved)  # shown in place of `stat`, if there is one
        self.stat: Stat = solved or (self.glance.stats if self.glance else self.stats)[0]
        self.meanings = method_meanings(self.results)
        self.rates: deque[float] = deque(maxlen=200)
        self.is_starting = False  # a runner has been launched and has not shown itself yet
        self.wake = asyncio.Event()

    @property
    def is_running(self) -> bool:
        return self.is_starting or self.status.state == RUNNING

    async def follow(self, on_change: Callable[[], None]) -> None:
        shown = None
        while True:
            started = time.process_time()
            status = await asyncio.to_thread(self.folder.status)  # first, so that "finished" has all its chunks
            blocks = await asyncio.to_thread(self.results.read_new_blocks)
            for first in range(0, len(blocks), _BLOCKS_AT_ONCE):
                self.results.add(blocks[first : first + _BLOCKS_AT_ONCE])
                await asyncio.sleep(0)
            if blocks:
                self.failures = await asyncio.to_thread(self.results.failures)
            if status.state == RUNNING and status.updated != self.status.updated and status.rate:
                self.rates.append(status.rate)
            self.status, done = status, self.results.done
            progress = done, self.results.total, status.searched, self.results.searching
            state = status.state, status.activity, status.error, self.is_starting, progress
            if shown != state:
                shown = state
                on_change()
                await asyncio.sleep(0.05)  # the repaint belongs to this round's cost
            is_awaited = self.is_starting or (
                self.is_running and done + status.searched < 2 * len(self.results.scenarios) and len(self.rates) < 2
            )
            pause = 0.05 if is_awaited else min(10, max(0.6, (time.process_time() - started) / _BUSY_SHARE))
            self.wake.clear()
            try:
                await asyncio.wait_for(self.wake.wait(), pause if self.is_running else 2)
            except TimeoutError:
                continue
