import asyncio
from typing import Annotated

import typer


def demo(
    camera: Annotated[bool, typer.Option(help="Simulate the overhead camera too.")] = True,
    by_hand: Annotated[
        bool, typer.Option("--by-hand", help="Draw no card until the demo's page asks.")
    ] = False,
    speed: Annotated[float, typer.Option(min=0.25, max=20, help="2 is twice the usual pace.")] = 1,
) -> None:
    """Run a whole table with no hardware, until Ctrl-C."""
    from controller.demo.launch import run_demo  # slow to load, and --help has no need of it

    asyncio.run(run_demo(with_camera=camera, by_hand=by_hand, speed=speed))
