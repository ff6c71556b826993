"""Simulated time. The dealer's script waits on it, and all else happens meanwhile."""

import heapq
from itertools import count


class Clock:
    def __init__(self):
        self.ms = 0
        self._due = []
        self._order = count()

    def after(self, delay_ms, happen, *arguments):
        heapq.heappush(self._due, (self.ms + delay_ms, next(self._order), happen, arguments))

    def wait(self, delay_ms):
        until, due = self.ms + delay_ms, self._due
        while due and due[0][0] <= until:
            self.ms, _, happen, arguments = heapq.heappop(due)
            happen(*arguments)
        self.ms = until
