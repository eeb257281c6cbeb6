"""Documents, sharing, triggers, runs, queue and budget, on DynamoDB and S3. docs/storage.md has the layout.

The trigger Lambda imports this package, so nothing is imported here on its behalf.
"""
