"""The CDK app: one stack for each stage. Its settings are in cdk.json, and docs/operator/deploying.md lists them."""

import sys

from postroom.errors import PostroomError
from stacks.postroom_stack import postroom_app

try:
    postroom_app().synth()
except PostroomError as error:
    sys.exit(f"error: {error}")
