"""From a YAML file to checked parameters, with errors that name the line."""
