"""Speed, as a ratio to a peer in the same run. Nothing inherited may point a benchmark at an account or a model."""

import os

for name in [name for name in os.environ if name.startswith(("AWS_", "ANTHROPIC_", "POSTROOM_"))]:
    del os.environ[name]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
