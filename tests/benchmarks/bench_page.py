"""From a card's last byte on the scanner's line to the console, against a bare relay.

The relay passes a byte from a pseudo-terminal to a WebSocket, and its page writes one number: no
decoder, table, journal or cards. "Drawn" is when the browser has made the frame with the change.
"""

import asyncio
import os
import statistics
import tempfile
import threading
import time
from pathlib import Path

from aiohttp import web

from controller.rehearsal.simulator.shoes import shoes_of, shuffled
from tests.support.browser import launch
from tests.support.coups import shoe_messages
from tests.support.rig import Line, Rig
from tests.support.waiting import free_port, is_listening, wait_for

COUPS = 40
PAUSE_SECONDS = 0.25  # longer than a card takes to land on the page

RELAY_PAGE = """<div id="felt"></div><script>
const socket = new WebSocket(`ws://${location.host}/ws`);
socket.onopen = () => document.body.className = "live";
socket.onmessage = () => felt.textContent++;
</script>"""
WATCH = """() => {
  const now = () => Date.now() + 0.5;
  window.change = new Promise((resolve) => new MutationObserver((_, observer) => {
    observer.disconnect();
    const updated = now();
    requestAnimationFrame(() => setTimeout(() => resolve([updated, now()])));
  }).observe(document.getElementById("felt"), { subtree: true, childList: true }));
}"""


def timed(page, line, data):
    """Milliseconds until the page is updated, and until that is drawn."""
    time.sleep(PAUSE_SECONDS)
    page.evaluate(WATCH)
    sent = time.time() * 1000
    line.write(data)
    time.sleep(0.1)  # asking the browser sooner would compete with it
    return [at - sent for at in page.evaluate("change")]


def relay(line, port):
    async def page(_):
        return web.Response(text=RELAY_PAGE, content_type="text/html")

    async def socket(request):
        response = web.WebSocketResponse()
        await response.prepare(request)
        heard = asyncio.Queue()
        loop = asyncio.get_running_loop()
        loop.add_reader(line.near, lambda: heard.put_nowait(os.read(line.near, 99)))
        while True:
            await response.send_bytes(await heard.get())

    app = web.Application()
    app.add_routes([web.get("/", page), web.get("/ws", socket)])
    web.run_app(app, host="127.0.0.1", port=port, handle_signals=False, print=None)


def measure(rig, browser):
    line, port = Line(rig.folder / "bare"), free_port()
    line.plug()
    threading.Thread(target=relay, args=(line, port), daemon=True).start()
    wait_for(lambda: is_listening(port), "the relay")
    console, bare = (browser.new_page(viewport={"width": 800, "height": 480}) for _ in range(2))
    for page, url in ((console, rig.url), (bare, f"http://127.0.0.1:{port}")):
        page.goto(url)
        page.wait_for_selector("body.live", state="attached")
    times = {"console": [], "bare relay": []}
    for coup in next(shoes_of(shuffled(1, shoes=1))).coups[:COUPS]:
        for message in shoe_messages(" ".join(coup.laid.values())):
            times["console"].append(timed(console, rig.line, rig.wire(message)))
        times["bare relay"] += [timed(bare, line, b"x") for _ in range(2)]
    return times


def main():
    with tempfile.TemporaryDirectory() as folder, launch() as browser:
        rig = Rig(Path(folder))
        try:
            times = measure(rig.start(), browser)
        finally:
            rig.close()
    for at, stage in enumerate(("updated", "drawn")):
        medians = []
        for name, pairs in times.items():
            samples = [pair[at] for pair in pairs]
            medians.append(statistics.median(samples))
            p95 = statistics.quantiles(samples, n=20)[-1]
            print(f"{name}, {stage}: median {medians[-1]:.1f} ms, p95 {p95:.1f}, n {len(samples)}")
        print(f"{stage}: {medians[0] / medians[1]:.1f} times the bare relay")


if __name__ == "__main__":
    main()
