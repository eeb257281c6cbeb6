"""The authorization code flow with PKCE. Only a stack with a provider has the libraries that this imports.

Nothing is stored between the two halves. The browser keeps PKCE's verifier, and the state and the nonce are hashes
of it, so a code is of use only in the browser that asked for it.
"""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.requests_client import OAuth2Session
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry

from postroom.storage.items import digest
from postroom.storage.store import Store
from postroom.teams.addresses import domain_of, plain_address
from postroom.teams.provider import Account, Provider, ProviderFailed
from postroom.teams.tokens import Unauthorized

# Four requests must fit in the API's 29 seconds.
TIMEOUT_SECONDS = 6
CLOCK_SKEW_SECONDS = 120
# Entra adds headers of its own.
SIGNATURES = JWSRegistry(algorithms=["RS256", "PS256", "ES256", "ES384"], strict_check_header=False)
GOOGLE = "https://accounts.google.com"


def begin(provider: Provider, redirect_uri: str) -> tuple[str, str]:
    """Starts a sign-in. Gives the URL to send the browser to, and the verifier that the browser must keep."""
    verifier = secrets.token_urlsafe(48)
    with _explained(), _client(provider, redirect_uri) as client:
        url, _ = client.create_authorization_url(
            _discover(provider)["authorization_endpoint"],
            state=digest("state", verifier),
            code_verifier=verifier,
            nonce=digest("nonce", verifier),
        )
    return url, verifier


def finish(
    store: Store, provider: Provider, redirect_uri: str, code: str, state: str, verifier: str
) -> Account:
    if state != digest("state", verifier):
        raise Unauthorized("this sign-in was begun in another tab or browser; try again")
    secret = provider.client_secret(store)
    with _explained(), _client(provider, redirect_uri, secret) as client:
        described = _discover(provider)
        answer = client.fetch_token(described["token_endpoint"], code=code, code_verifier=verifier)
        keys = KeySet.import_key_set(_json(described["jwks_uri"]))
        token = jwt.decode(answer["id_token"], keys, registry=SIGNATURES)
        claims = CodeIDToken(
            token.claims,
            token.header,
            {"iss": {"value": described["issuer"]}, "aud": {"value": provider.client_id}},
            {
                "client_id": provider.client_id,
                "nonce": digest("nonce", verifier),
                "access_token": answer["access_token"],
            },
        )
        claims.validate(int(store.clock().timestamp()), CLOCK_SKEW_SECONDS)
        # Okta leaves these out of the token, as the standard allows.
        if not claims.keys() & {"email_verified", "xms_edov"} and "userinfo_endpoint" in described:
            more = _json(described["userinfo_endpoint"], Authorization=f"Bearer {answer['access_token']}")
            if more["sub"] == claims["sub"]:
                claims |= {"name": more.get("name") or claims.get("name")}
                claims |= {name: more.get(name) for name in ("email", "email_verified")}
    return account_of(claims)


def account_of(claims: dict[str, Any]) -> Account:
    # Entra says it with `xms_edov`, and Cognito in a string.
    verified = str(claims.get("email_verified", claims.get("xms_edov"))).lower() in ("true", "1")
    address = plain_address(str(claims.get("email"))) if verified else None
    # A private Google account can have a company's address, and keep it after its owner has left.
    of_organisation = claims["iss"] != GOOGLE or claims.get("hd")
    name = " ".join(str(claims.get("name") or address or "").split())[:200]
    domain = domain_of(address) if address and of_organisation else None
    label = str(claims.get("email") or name or claims["sub"])[:254]
    return Account(claims["iss"], str(claims["sub"]), name, address, domain, label)


def _client(provider: Provider, redirect_uri: str, secret: str | None = None) -> OAuth2Session:
    return OAuth2Session(
        provider.client_id,
        secret,
        scope="openid email profile",
        redirect_uri=redirect_uri,
        code_challenge_method="S256",
        default_timeout=TIMEOUT_SECONDS,
    )


def _discover(provider: Provider) -> dict[str, Any]:
    return _description(provider.issuer.rstrip("/"), hour=time.time() // 3600)


@lru_cache(maxsize=1)
def _description(issuer: str, hour: float) -> dict[str, Any]:
    described: dict[str, Any] = _json(f"{issuer}/.well-known/openid-configuration")
    if described["issuer"].rstrip("/") != issuer:
        raise ProviderFailed(f"the provider calls itself {described['issuer']}; give that as its issuer")
    return described


def _json(url: str, **headers: str) -> Any:
    reply = requests.get(url, headers=headers, timeout=TIMEOUT_SECONDS)
    reply.raise_for_status()
    return reply.json()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except JoseError as error:
        cause = error.description or error.error.replace("_", " ")
        raise Unauthorized(f"the provider's answer cannot be trusted ({cause})") from None
    except AuthlibBaseError as error:
        if error.error == "invalid_grant":
            raise Unauthorized("this sign-in has been used or has expired; try again") from None
        raise ProviderFailed(
            f"the provider refused Postroom ({error.error}); an operator should check its client id and secret"
        ) from None
    except (requests.ConnectionError, requests.Timeout):
        raise ProviderFailed("the provider cannot be reached; try again, or use a sign-in link") from None
    except (requests.RequestException, KeyError, TypeError, ValueError):
        raise ProviderFailed(
            "the provider did not answer as OpenID Connect does; an operator should check its issuer"
        ) from None
