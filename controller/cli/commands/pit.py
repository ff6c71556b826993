"""`tableside pit`."""

from controller.config.sections import MqttSettings
from controller.terminal.options import PagePort, with_broker
from controller.web.common.table_pages import serve
from controller.web.pit.server import pit_app


@with_broker
def pit(broker: MqttSettings, tables: list[str], page_port: PagePort = 8082) -> None:
    """Show every table on the broker on one page, troubled ones first."""
    serve(pit_app(broker, tables), page_port)
