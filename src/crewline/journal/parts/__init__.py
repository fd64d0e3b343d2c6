"""The parts of `RunView`. Each holds some of a run's state, and folds the events that concern it."""
