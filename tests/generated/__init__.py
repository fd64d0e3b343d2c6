"""A seeded property test of the engine. `bench/generated.py --show SEED` tells what one seed does."""
