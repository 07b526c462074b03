"""Mock devices on loopback, with the simulator's World behind them."""
