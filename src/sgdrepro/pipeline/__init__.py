"""From a config to cached artifacts: settings, keys, storage and steps."""
