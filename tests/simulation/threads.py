"""The daemon's threads. They stop together in a freeze, and wake in any order."""

NAMES = ("table", "glance", "scanner", "camera", "broker", "console", "studio")


class Threads:
    def __init__(self, world):
        self._world = world
        self.alive = True
        self.asleep = {}  # by thread: the work that waits for it
        self.wakes_ms = 0

    def run(self, thread, work, *arguments):
        if thread in self.asleep:
            self.asleep[thread].append((work, arguments))
        elif self.alive:
            work(*arguments)

    def after(self, delay_ms, thread, work, *arguments):
        self._world.clock.after(delay_ms, self.run, thread, work, *arguments)

    def freeze(self, length_ms):
        world = self._world
        self.wakes_ms = world.clock.ms + length_ms
        spread_ms = min(length_ms, world.rng.choice((1, 5, 100)))
        for thread in world.rng.sample(NAMES, len(NAMES)):
            self.asleep[thread] = []
            world.clock.after(length_ms - world.rng.randrange(spread_ms), self._wake, thread)

    def _wake(self, thread):
        for work, arguments in self.asleep.pop(thread):
            self.run(thread, work, *arguments)
