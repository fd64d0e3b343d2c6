"""Programs that built-in workflows run as checks, as they would any command."""
