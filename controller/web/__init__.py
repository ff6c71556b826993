"""The pages, and the servers behind them."""
