"""A serial line whose two ends may disagree on the rate."""


def heard(data, sent_at, heard_at):
    """What a receiver makes of 8N1 bytes: it waits for a falling edge, then samples each bit."""
    levels = [bit for byte in data for bit in (0, *(byte >> n & 1 for n in range(8)), 1)]
    step = sent_at / heard_at
    received, ready = bytearray(), 0
    for edge, level in enumerate(levels):
        if edge >= ready and level == 0 and (edge == 0 or levels[edge - 1]):
            places = (int(edge + (n + 0.5) * step) for n in range(9))
            start, *bits = (levels[at] if at < len(levels) else 1 for at in places)
            if not start:
                received.append(sum(bit << n for n, bit in enumerate(bits)))
            ready = edge + (0.5 if start else 9.5) * step
    return bytes(received)
