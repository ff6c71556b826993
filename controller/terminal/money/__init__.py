"""The wallet's side of the terminal: stakes are taken before the table hears of a slip."""
