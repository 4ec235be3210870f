"""Print the config's JSON Schema, for editors."""

import argparse
import json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(options: argparse.Namespace) -> None:
    from sgdrepro.pipeline.schema import config_schema

    print(json.dumps(config_schema(), indent=1, ensure_ascii=False))
