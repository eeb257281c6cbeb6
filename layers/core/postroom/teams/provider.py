"""The company's OpenID Connect provider, as the stack was told of it."""

import os
from dataclasses import dataclass
from typing import Self

from postroom.errors import PostroomError
from postroom.storage.store import Store

PREFIX = "POSTROOM_SIGN_IN_"


class ProviderFailed(PostroomError):
    code = "provider_failed"


@dataclass(frozen=True)
class Provider:
    name: str
    issuer: str
    client_id: str
    secret_arn: str

    @classmethod
    def from_environment(cls) -> Self | None:
        if not os.getenv(f"{PREFIX}ISSUER"):
            return None
        return cls(*(os.environ[PREFIX + name] for name in ("NAME", "ISSUER", "CLIENT_ID", "SECRET_ARN")))

    def client_secret(self, store: Store) -> str:
        stored = store.client("secretsmanager").get_secret_value(SecretId=self.secret_arn)
        return str(stored["SecretString"]).strip()


@dataclass(frozen=True)
class Account:
    """Someone whom the provider has vouched for."""

    issuer: str
    subject: str
    name: str
    address: str | None  # None unless the provider has verified it
    domain: str | None  # the address's, if having it shows that they belong to that organisation
    label: str  # what it calls itself, verified or not: for showing, never for matching
