import json

from whyworlds.cli.options import Plugin


def command(plugin: Plugin = None) -> None:
    """Print the JSON Schema of scenario files."""
    from whyworlds.loading.schema import schema

    print(json.dumps(schema(plugins=plugin or ()), indent=2))
