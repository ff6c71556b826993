"""Settings for the pages."""

from controller.config.section import Port, Section


class DisplaySettings(Section):
    host: str = "127.0.0.1"
    """The address that the pages are served on."""
    port: Port = 8080
    """Their port."""
