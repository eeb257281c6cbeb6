"""A team, its people, and what it has spent and changed."""

import hashlib
import re
import secrets
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Self, TypedDict

from pynamodb.attributes import BooleanAttribute, UnicodeAttribute, UnicodeSetAttribute, UTCDateTimeAttribute

from postroom.storage.items.base import Item, Json, Key, Listing, Whole, new_id, stamp

TEAM_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")


class Team(Item, discriminator="team"):
    """A team. `team` is its name and its keys' prefix. Change it by updates: a put would undo `running`."""

    cap = Whole(default=10)
    daily_tokens = Whole(default=5_000_000)
    run_tokens = Whole(default=1_000_000)
    running = UnicodeSetAttribute(default=set, null=True)
    paused_until = UTCDateTimeAttribute(null=True)
    pause_reason = UnicodeAttribute(null=True)

    company = Json[dict[str, Any]](default=dict)
    ledger = Json[dict[str, Any]](default=dict)  # what the accountant's program needs to know
    currency = UnicodeAttribute(default="EUR")  # that of `approval_above`
    approval_above = Json[Decimal | None](null=True)
    # The limits that were lifted or raised: each one's `limit` and `currency`, `by` whom, and `at` what time.
    lifted_limits = Json[list[dict[str, Any]]](default=list)
    retention_years = Whole(null=True)
    restored_from = UTCDateTimeAttribute(
        null=True
    )  # the backup's time, until an admin has compared with the bank
    policy_edition = Whole(default=0)
    policy_cursor = UnicodeAttribute(null=True)  # how far `policy_walk` has come; None when it is done
    schemas_edition = UnicodeAttribute(null=True)
    schemas_cursor = UnicodeAttribute(null=True)  # the same for `schema_changes`
    webhooks = Whole(default=0)  # how many it has
    triggers_edition = UnicodeAttribute(null=True, default_for_new=new_id)  # another with each change of one
    # These two spare reads. Each is False until the team has had one, and None if that is not known.
    has_derived_triggers = BooleanAttribute(null=True, default_for_new=False)
    has_translations = BooleanAttribute(null=True, default_for_new=False)  # a term, or a memory entry
    # Whether `migrations.records_from_runs` is done, and else how far it has come.
    is_migrated = BooleanAttribute(attr_name="caught_up", null=True, default_for_new=True)
    migration_cursor = UnicodeAttribute(attr_name="catch_up_from", null=True)
    # The same for `migrations.fingerprints`.
    has_fingerprints = BooleanAttribute(null=True, default_for_new=True)
    fingerprint_cursor = UnicodeAttribute(null=True)
    # And for `migrations.vendor_order`.
    has_vendor_order = BooleanAttribute(null=True, default_for_new=True)
    vendor_cursor = UnicodeAttribute(null=True)
    has_relearned = BooleanAttribute(null=True, default_for_new=True)  # `migrations.relearning` is done
    # And for `migrations.ownerless_mail`.
    has_mail_listed = BooleanAttribute(null=True, default_for_new=True)
    mail_cursor = UnicodeAttribute(null=True)

    @staticmethod
    def at(team: str) -> Key["Team"]:
        return Key(f"team#{team}", "team")

    def place(self) -> Key["Team"]:
        return self.at(self.team)


class TeamName(Item, discriminator="team_name"):
    """The directory of teams. It is apart from `Team`, which every run writes to."""

    @staticmethod
    def of_stack() -> Listing["TeamName"]:
        return Listing("teams")

    def place(self) -> Key["TeamName"]:
        return Key("teams", self.team)


class AccountLink(TypedDict):
    """A link that ties an account at the provider to a member. Only the hash of its code is stored."""

    hash: str
    expires_at: str
    role: str  # the member's when it was made; another since then voids it
    sponsors: list[str]  # it works only while they manage the team
    makers: list[str]


class Member(Item, discriminator="member"):
    id = UnicodeAttribute(default_for_new=new_id)
    name = UnicodeAttribute()
    former_names = Json[dict[str, str]](default=dict)  # by the `stamp` of when each was given up
    role = UnicodeAttribute()
    admin_until = UTCDateTimeAttribute(null=True)  # when they were last demoted from admin or owner
    email = UnicodeAttribute(null=True)  # that they were invited by
    # Their account at the sign-in provider, once they have used it.
    issuer = UnicodeAttribute(null=True)
    subject = UnicodeAttribute(null=True)
    makers = Json[list[str]](default=list)  # other members who could have chosen that account
    link = Json[AccountLink | None](null=True)  # until it is used
    was_tied = BooleanAttribute(null=True)  # to an account that has been untied

    @property
    def joined(self) -> bool:
        return self.subject is not None

    @property
    def link_expires_at(self) -> datetime | None:
        return datetime.fromisoformat(self.link["expires_at"]) if self.link else None

    @staticmethod
    def at(team: str, id: str) -> Key["Member"]:
        return Key(f"team#{team}", f"member#{id}")

    @staticmethod
    def of(team: str) -> Listing["Member"]:
        return Listing(f"team#{team}", "member#")


class FormerMember(Item, discriminator="former_member"):
    """A removed member's name, kept so that the audit log stays readable, until the name is erased."""

    id = UnicodeAttribute()
    name = UnicodeAttribute()
    former_names = Json[dict[str, str]](default=dict)

    @staticmethod
    def at(team: str, id: str) -> Key["FormerMember"]:
        return Key(f"team#{team}", f"former#{id}")


class Token(Item, discriminator="token"):
    """An API token. Only its hash is stored. The secret names its team, and the hash begins with the token's id."""

    id = UnicodeAttribute()
    hash = UnicodeAttribute()
    member_id = UnicodeAttribute()
    name = UnicodeAttribute(default="")
    scopes = Json[list[str] | None](null=True)  # None narrows nothing
    expires_at = UTCDateTimeAttribute(null=True)
    # A console session is short, but may make tokens that last as long as the one that let it in.
    session = BooleanAttribute(default=False)
    access_until = UTCDateTimeAttribute(null=True)
    # Whoever made it for this member has seen the secret, so it works only while they manage the team…
    sponsors = Json[list[str]](default=list)
    role_limit = UnicodeAttribute(null=True)  # …and for no more than this role allows
    makers = Json[list[str]](default=list)  # all others who have seen it or the token that made it

    @classmethod
    def mint(
        cls,
        member: Member,
        name: str = "",
        scopes: list[str] | None = None,
        expires_at: datetime | None = None,
    ) -> tuple[Self, str]:
        """The item to store, and the secret to show once."""
        secret = f"postroom.{member.team}.{secrets.token_hex(24)}"
        hashed = cls.hash_of(secret)
        fields = {"name": name, "scopes": scopes, "expires_at": expires_at}
        return cls(team=member.team, id=hashed[:16], hash=hashed, member_id=member.id, **fields), secret  # type: ignore[arg-type]

    @staticmethod
    def hash_of(secret: str) -> str:
        return hashlib.sha256(secret.encode(errors="replace")).hexdigest()

    @classmethod
    def at_secret(cls, secret: str) -> Key["Token"] | None:
        """Where this secret's token would stand. The caller then compares `hash`."""
        found = re.fullmatch(rf"postroom\.({TEAM_NAME.pattern})\.[0-9a-f]+", secret)
        return cls.at(found[1], cls.hash_of(secret)[:16]) if found else None

    @staticmethod
    def at(team: str, id: str) -> Key["Token"]:
        return Key(f"team#{team}", f"token#{id}")

    @staticmethod
    def of(team: str) -> Listing["Token"]:
        return Listing(f"team#{team}", "token#")


class Identity(Item, discriminator="identity"):
    """An IAM user or role (AIDA…, AROA…), mail sender or @domain whose uploads count as a member's."""

    id = UnicodeAttribute()
    member_id = UnicodeAttribute()
    name = UnicodeAttribute(default="")
    scopes = Json[list[str] | None](null=True)
    makers = Json[list[str] | None](null=True)  # of the token with which its member let the sender in

    @staticmethod
    def id_of(principal_id: str) -> str:
        """The id in S3's `principalId` or STS's `UserId`, without the session name, which the caller chooses."""
        return principal_id.strip().removeprefix("AWS:").partition(":")[0]

    @staticmethod
    def at(team: str, id: str) -> Key["Identity"]:
        return Key(f"team#{team}", f"identity#{id}")

    @staticmethod
    def of(team: str) -> Listing["Identity"]:
        return Listing(f"team#{team}", "identity#")


class DailyUsage(Item, discriminator="usage"):
    day = UnicodeAttribute()  # UTC, as 2026-12-25
    calls = Whole(default=0)
    input_tokens = Whole(default=0)
    output_tokens = Whole(default=0)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @staticmethod
    def at(team: str, day: date) -> Key["DailyUsage"]:
        return Key(f"usage#{team}", day.isoformat())

    @staticmethod
    def of(team: str) -> Listing["DailyUsage"]:
        return Listing(f"usage#{team}", newest_first=True)

    def place(self) -> Key["DailyUsage"]:
        return self.at(self.team, date.fromisoformat(self.day))


class AuditEntry(Item, discriminator="audit"):
    """One entry of the audit log. Put it in the same `Table.write` as the change that it records."""

    id = UnicodeAttribute(default_for_new=new_id)
    actor = UnicodeAttribute(default="")  # a member's id; empty for the stack itself or an AWS operator
    action = UnicodeAttribute()  # as `fire.failed`
    subject = UnicodeAttribute(default="")  # the id of what was acted on
    detail = Json[dict[str, Any]](default=dict)

    @staticmethod
    def of(team: str) -> Listing["AuditEntry"]:
        return Listing(f"audit#{team}", newest_first=True)

    def place(self) -> Key["AuditEntry"]:
        return Key(f"audit#{self.team}", f"{stamp(self.created_at)}#{self.id}")
