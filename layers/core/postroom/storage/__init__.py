"""The table and the buckets. No other room speaks to DynamoDB or S3; docs/contributor/storage.md has the layout."""
