"""Postroom on AWS. Start at postroom_stack.py."""

import os

from postroom.local.toolchain import node

# The CDK's library runs on Node, and must be told which before it is imported.
os.environ.setdefault("JSII_NODE", str(node()))
