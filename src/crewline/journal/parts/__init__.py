"""The parts of `RunView`. Each keeps some of a run's state, and folds the events that concern it."""
