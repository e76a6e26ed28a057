"""One module a command. Each imports its work inside `command`, so that `--help` stays quick."""
