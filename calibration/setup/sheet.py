"""The printable markers. Lengths are in millimetres; the sheet fits both A4 and Letter."""

import numpy as np

from controller.devices.camera.markers import MARKER_CELLS, MARKER_IDS, marker_cells

CELL = 7
STICKER = (MARKER_CELLS + 2) * CELL  # a white margin of one cell is part of the marker
ADVICE = (
    "Cut along the grey lines. Keep the white margin.",
    "Fix the four flat on the table, one beyond each corner of the card boxes,",
    "any way up, in the camera's view and clear of the shoe and the chips.",
    "Then run: tableside-calibrate setup",
)


def marker_sheet() -> str:
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" width="180mm" height="220mm" '
        'viewBox="0 0 180 220" font-family="sans-serif" font-size="4">',
        '<rect width="180" height="220" fill="#fff"/>',
        '<text x="20" y="18" font-size="7">Camera markers</text>',
        *(f'<text x="20" y="{28 + 6 * at}">{line}</text>' for at, line in enumerate(ADVICE)),
    ]
    for at, marker_id in enumerate(MARKER_IDS):
        left, top = 20 + at % 2 * 80, 60 + at // 2 * 80
        # One path, so that no hairline shows between the cells.
        cells = "".join(
            f"M{left + (x + 1) * CELL} {top + (y + 1) * CELL}h{CELL}v{CELL}h-{CELL}z"
            for y, x in np.argwhere(marker_cells(marker_id) == 0)
        )
        parts += [
            f'<rect x="{left}" y="{top}" width="{STICKER}" height="{STICKER}" '
            'fill="none" stroke="#bbb" stroke-width="0.2"/>',
            f'<path d="{cells}"/>',
        ]
    return "\n".join([*parts, "</svg>\n"])
