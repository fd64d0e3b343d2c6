"""The process that runs jobs for drivers on other machines."""
