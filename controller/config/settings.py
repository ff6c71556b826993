"""A table's settings, and the house rules that follow from them."""

from typing import Literal

from controller.config.display import DisplaySettings
from controller.config.section import Section
from controller.config.sections import (
    BetsSettings,
    CameraSettings,
    JournalSettings,
    MqttSettings,
    ScannerSettings,
    StudioSettings,
    TableSettings,
)
from controller.table.rules import HouseRules
from firmware_protocol import PROTOCOLS


class Settings(Section):
    table: TableSettings
    scanner: ScannerSettings
    camera: CameraSettings
    mqtt: MqttSettings
    display: DisplaySettings
    journal: JournalSettings
    studio: StudioSettings
    bets: BetsSettings

    def rules(self) -> HouseRules:
        table, scanner, bets = self.table, self.scanner, self.bets
        kind: Literal["shoe", "reader", "none"] = "none"
        if scanner.protocol in PROTOCOLS:
            kind = "shoe" if PROTOCOLS[scanner.protocol].follows_game else "reader"
        camera = self.camera.source is not None
        keypad_only = kind == "none" and not camera
        return HouseRules(
            scanner=kind,
            camera=camera,
            decks=table.decks,
            burn=table.burn,
            burn_cards=table.burn_cards,
            pre_game=table.pre_game,
            cut_card=table.cut_card,
            betting_ms=_ms(table.betting_seconds),
            result_ms=_ms(table.result_seconds),
            confirm=bool(table.confirm_results) if keypad_only else table.confirm_results,
            reveal=table.reveal,
            early_card=table.early_card,
            double_read_ms=_ms(scanner.double_read_seconds) if scanner.protocol == "lines" else 0,
            camera_wait_ms=_ms(self.camera.wait_seconds),
            clear_errors=scanner.clear_errors and kind == "shoe",
            limits=bets.limits,
            pays=bets.pay_tables(),
            rounding=bets.rounding,
            seats=bets.seats,
            terminal_most=bets.terminal_most,
            exposure_most=bets.exposure_most,
            last_coups=bets.last_coups,
        )


def _ms(seconds: float) -> int:
    return round(seconds * 1000)
