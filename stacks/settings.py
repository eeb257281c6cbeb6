"""What cdk.json may say, under `context.postroom`."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from postroom.errors import InvalidInput
from postroom.inference.client import BEDROCK, MODEL_VARIABLE
from postroom.inference.transcription import DEFAULT_MODEL
from postroom.search.embedding_pace import DEFAULT_QUOTA

RoleArn = Annotated[str, Field(pattern=r"^arn:[a-z-]+:iam::\d{12}:(role|user)/.+")]


class SignIn(BaseModel):
    """The company's OpenID Connect provider."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    # Plain HTTP only for a provider on this machine.
    issuer: str = Field(pattern=r"^(https://[^\s/]+|http://(127\.0\.0\.1|localhost)(:\d+)?)(/\S*)?$")
    client_id: str = Field(min_length=1)
    name: str = Field("your company account", min_length=1, max_length=60)


class MailSettings(BaseModel):
    """Each team's address is TEAM@domain."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    domain: str = Field(pattern=r"^[a-z0-9-]+(\.[a-z0-9-]+)+$")
    folder: str = Field("inbox/invoices/", pattern=r"^(\w[\w -]*/)+$", max_length=200)
    rule_set: str = ""  # a region has one active set; name it if it is there already


class OpenSearchSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    url: str = Field(pattern=r"^(https://[^\s/@]+|http://(127\.0\.0\.1|localhost)(:\d+)?)/?$")
    # The name of an Amazon OpenSearch Service domain in the stack's account and region, for the right to use it.
    domain: str = Field("", pattern=r"^[a-z0-9-]*$")


class Transcription(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    url: str = Field(pattern=r"^(https://[^\s/@]+|http://(127\.0\.0\.1|localhost)(:\d+)?)(/\S*)?$")
    model: str = DEFAULT_MODEL
    needs_key: bool = True


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, protected_namespaces=())

    # No hyphen: one stage's prefix must never match another's state machines.
    stage: str = Field("dev", pattern=r"^[a-z][a-z0-9]{0,11}$")

    model: str = ""
    model_profiles: dict[Annotated[str, Field(pattern=r"^\w+$")], str] = {}
    model_url: str = ""
    prices: dict[str, dict[Literal["input", "output"], float]] = {}
    embedding_model: str = ""
    embedding_requests_per_minute: int = Field(DEFAULT_QUOTA, gt=0)
    transcription: Transcription | None = None

    workflows: list[str] = []
    requirements: list[str] = []
    step_requirements: list[str] = []

    ocr: bool = True
    pdf: bool = True

    sign_in: SignIn | None = None
    mail: MailSettings | None = None
    opensearch: OpenSearchSettings | None = None

    reader_roles: list[RoleArn] = []
    direct_writer: str = ""
    alarm_email: str = ""
    log_retention_days: Literal[1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731] = 30
    api_requests_per_second: int = Field(50, gt=0)

    # Build for the Python that runs the app instead of Lambda's, as ministack needs.
    host_python: bool = False

    @classmethod
    def from_context(cls, stage: str | None, stated: Any) -> Self:
        """`stated` is JSON text when it comes from the command line. A stage's own settings win."""
        try:
            common = dict(json.loads(stated) if isinstance(stated, str) else stated or {})
            stage = stage or cls().stage
            own = common.pop("stages", {}).get(stage, {})
            return cls.model_validate({**common, **own, "stage": stage})
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, fault['loc']))} {fault['msg']}".strip() for fault in error.errors()
            )
            raise InvalidInput(f"the settings in cdk.json cannot be used: {'; '.join(faults)}") from None
        except (ValueError, TypeError, AttributeError):
            raise InvalidInput(
                "`postroom` in cdk.json, and each of its `stages`, must be an object"
            ) from None

    @model_validator(mode="after")
    def _profiles_need_a_default(self) -> Self:
        if self.model_profiles and not self.model:
            raise ValueError("model_profiles needs a default model too")
        return self

    @property
    def name(self) -> str:
        return f"postroom-{self.stage}"

    @property
    def models(self) -> dict[str, str]:
        """By the variable that names each."""
        profiles = {f"{MODEL_VARIABLE}_{name.upper()}": model for name, model in self.model_profiles.items()}
        return {MODEL_VARIABLE: self.model, **profiles} if self.model else {}

    @property
    def bedrock_models(self) -> list[str]:
        return sorted(
            {model.removeprefix(BEDROCK) for model in self.models.values() if model.startswith(BEDROCK)}
        )

    @property
    def needs_key(self) -> bool:
        """Also before any model is named, so that the key can be stored first."""
        return not self.model or not all(model.startswith(BEDROCK) for model in self.models.values())
