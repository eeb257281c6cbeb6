"""Two buckets and a table. All three outlive the stack."""

from collections.abc import Sequence

from aws_cdk import Aws, Duration, RemovalPolicy
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_iam as iam
from aws_cdk import aws_s3 as s3
from constructs import Construct

from stacks.nag import accept
from stacks.settings import Settings

# Kept whatever happens, unless the deployment that creates them fails.
KEPT = RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE
# An execution can be redriven for 14 days.
WORK_LASTS = Duration.days(15)


class Storage(Construct):
    def __init__(self, scope: Construct, settings: Settings) -> None:
        super().__init__(scope, "Storage")
        # Known before the buckets exist: the documents bucket names a function that must name the bucket.
        self.documents_name = f"{settings.name}-docs-{Aws.ACCOUNT_ID}-{Aws.REGION}"
        self.work_name = f"{settings.name}-work-{Aws.ACCOUNT_ID}-{Aws.REGION}"
        self.documents = self._bucket("Documents", self.documents_name, versioned=True)
        self.work = self._bucket("Work", self.work_name, versioned=False)
        self.work.add_lifecycle_rule(prefix="work/", expiration=WORK_LASTS)
        self.work.add_lifecycle_rule(prefix="answers/", expiration=Duration.days(1))
        self.table = dynamodb.Table(
            self,
            "Table",
            table_name=settings.name,
            partition_key=_key("pk"),
            sort_key=_key("sk"),
            billing_mode=dynamodb.BillingMode.PAY_PER_REQUEST,
            time_to_live_attribute="ttl",
            stream=dynamodb.StreamViewType.KEYS_ONLY,  # it wakes the outbox's consumers
            encryption=dynamodb.TableEncryption.DEFAULT,
            point_in_time_recovery_specification=dynamodb.PointInTimeRecoverySpecification(
                point_in_time_recovery_enabled=True
            ),
            removal_policy=KEPT,
        )
        for index in ("gsi1", "gsi2"):
            self.table.add_global_secondary_index(
                index_name=index, partition_key=_key(f"{index}pk"), sort_key=_key(f"{index}sk")
            )

    def allow_browsers_from(self, origin: str) -> None:
        """The console uploads and downloads with presigned requests."""
        self.documents.add_cors_rule(
            allowed_origins=[origin],
            allowed_methods=[s3.HttpMethods.GET, s3.HttpMethods.PUT],
            allowed_headers=["*"],
            max_age=3600,
        )

    def deny_reads_except_by(self, roles: Sequence[str]) -> None:
        """Sharing is decided by Postroom, so broad IAM rights in the account must not open a document."""
        for bucket in (self.documents, self.work):
            bucket.add_to_resource_policy(
                iam.PolicyStatement(
                    sid="OnlyPostroomReads",
                    effect=iam.Effect.DENY,
                    principals=[iam.AnyPrincipal()],
                    actions=["s3:GetObject", "s3:GetObjectVersion"],
                    resources=[bucket.arn_for_objects("*")],
                    conditions={"ArnNotLike": {"aws:PrincipalArn": list(roles)}},
                )
            )

    def _bucket(self, id: str, name: str, *, versioned: bool) -> s3.Bucket:
        bucket = s3.Bucket(
            self,
            id,
            bucket_name=name,
            versioned=versioned,
            encryption=s3.BucketEncryption.S3_MANAGED,
            enforce_ssl=True,
            block_public_access=s3.BlockPublicAccess.BLOCK_ALL,
            object_ownership=s3.ObjectOwnership.BUCKET_OWNER_ENFORCED,
            lifecycle_rules=[s3.LifecycleRule(abort_incomplete_multipart_upload_after=Duration.days(2))],
            removal_policy=KEPT,
        )
        accept(
            bucket, "S1", "Access logs would list private documents' names; only the stack's roles can read."
        )
        return bucket


def _key(name: str) -> dynamodb.Attribute:
    return dynamodb.Attribute(name=name, type=dynamodb.AttributeType.STRING)
