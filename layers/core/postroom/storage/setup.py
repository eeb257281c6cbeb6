"""How the table and the documents bucket are set up, for an operator who checks them."""

from postroom.storage.store import Store


def active_indexes(store: Store) -> set[str]:
    table = store.client("dynamodb").describe_table(TableName=store.table_name)["Table"]
    return {
        each["IndexName"]
        for each in table.get("GlobalSecondaryIndexes", [])
        if each.get("IndexStatus", "ACTIVE") == "ACTIVE"  # the emulator gives none
    }


def items_expire(store: Store) -> bool:
    reply = store.client("dynamodb").describe_time_to_live(TableName=store.table_name)
    return reply["TimeToLiveDescription"]["TimeToLiveStatus"] in ("ENABLED", "ENABLING")


def is_versioned(store: Store) -> bool:
    return store.s3.get_bucket_versioning(Bucket=store.bucket).get("Status") == "Enabled"


def events_sent_to(store: Store, function: str) -> set[str]:
    """The bucket's events that are sent to the function with no filter on the key."""
    notifications = store.s3.get_bucket_notification_configuration(Bucket=store.bucket)
    return {
        event
        for each in notifications.get("LambdaFunctionConfigurations", [])
        if each["LambdaFunctionArn"].endswith(function) and not each.get("Filter")
        for event in each["Events"]
    }
