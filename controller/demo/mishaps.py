"""What a visitor can make go wrong. Most are the simulator's faults, by the same names."""

from typing import NamedTuple


class Mishap(NamedTuple):
    title: str
    does: str
    then: str  # what the visitor does next


# fmt: off
MISHAPS = {
    "unreadable": Mishap("Unreadable card",
        "The shoe cannot read one card.",
        "If the camera does not read it, key it in on the console and confirm."),
    "misread": Mishap("Misread card",
        "The shoe gives the wrong suit, and the camera disagrees.",
        "On the console, touch the card that is really there, and confirm."),
    "wrong-hand": Mishap("Wrong hand",
        "A third card goes to the wrong hand.",
        "Press the console's gold button to put the hands right, and again to confirm."),
    "missing-card": Mishap("Missing card",
        "The shoe gives its result with a third card still due.",
        "Press Draw a card on this page, then confirm on the console."),
    "overdraw": Mishap("One card too many",
        "An extra card is drawn, and then discarded.",
        "Just watch: the dealer clears the shoe's error, and the result stands."),
    "overdraw-kept": Mishap("Extra card kept",
        "An extra card is drawn face down, and kept.",
        "Just watch: it becomes the first card of the next coup."),
    "early-card": Mishap("Early card",
        "The first card is drawn while betting is open.",
        "Just watch: betting closes at once, and the coup goes on."),
    "wrong-verdict": Mishap("Wrong result",
        "The shoe names a winner that the cards do not give.",
        "You are the supervisor: compare the console with the cards really dealt, and confirm."),
    "shoe-error": Mishap("Shoe error",
        "A card is pushed back into the shoe, which stops.",
        "Just watch: the dealer clears the error, and deals on."),
    "restart": Mishap("Shoe restarts",
        "The shoe loses power in mid-coup.",
        "Just watch: the coup is void, its stakes go back, and play goes on."),
    "too-few-cards": Mishap("Out of cards",
        "The dealer starts a new shoe, and burns all but three of its cards.",
        "Void the coup on the console, with any reason. The dealer then changes the shoe."),
    "lost-frame": Mishap("Lost message",
        "The shoe's message about one card never arrives.",
        "If the camera does not read the card, key it in on the console and confirm."),
    "damaged": Mishap("Damaged messages",
        "All but one copy of each message is damaged.",
        "Just watch: one good copy is enough, so nothing changes."),
    "noise": Mishap("Noise on the cable",
        "Junk arrives between the shoe's messages.",
        "Just watch: it is ignored, so nothing changes."),
}
# fmt: on
NEED_THE_CAMERA = ("misread",)
