"""The five promises of the design."""

PROMISES = {
    1: "No wrong result is ever published",
    2: "Nothing published or accepted is ever lost",
    3: "Nobody can bet on a known card, and hidden values stay hidden",
    4: "No single failure stops the coup",
    5: "Every coup can be replayed from the journal",
}


class Broken(AssertionError):
    def __init__(self, promise, detail):
        super().__init__(f"promise {promise} ({PROMISES[promise]}): {detail}")
        self.promise = promise
