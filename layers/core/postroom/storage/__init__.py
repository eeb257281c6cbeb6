"""The table and the buckets. No other package speaks to DynamoDB or S3. See docs/contributor/storage.md."""
