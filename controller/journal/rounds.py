"""Round ids for coups that the first release stored, which gave them none."""

from controller.table.entries import round_id


def first_release_run(carried_hash: bytes) -> str:
    """Stands in for a start's random id. The hash is that of the shoe's `carried` record."""
    return carried_hash.hex()[:16]


def first_release_round(carried_hash: bytes, shoe: int, coup: int) -> str:
    return round_id(first_release_run(carried_hash), shoe, coup)
