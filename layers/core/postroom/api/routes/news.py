"""Keeping a list of records current without reading it again."""

from typing import Literal

from pydantic import Field

from postroom.api.router import Call, route
from postroom.api.shapes import Answer
from postroom.runs.news import MOST_QUEUED, news_for


class BeingRead(Answer):
    document_id: str
    key: str
    status: Literal["queued", "running"]
    schema_key: str | None = Field(description="Its schema's name or key. Null if the options spell it out.")


class News(Answer):
    mark: str = Field(description="It changes whenever the team's records may have. It has no other meaning.")
    reading: list[BeingRead] = Field(description="The documents that are about to get their first record.")
    has_more: bool = Field(
        description=f"Whether more than {MOST_QUEUED} runs wait, so that some are left out."
    )


@route("GET", "/records/news")
def get_news(call: Call) -> News:
    """A sign of whether the records have changed, and what is being read"""
    news = news_for(call.store, call.who)
    reading = [
        BeingRead(
            document_id=each.run.document_id,
            key=each.run.key,
            status="queued" if each.run.status == "queued" else "running",
            schema_key=each.schema,
        )
        for each in news.reading
    ]
    return News(mark=news.mark, reading=reading, has_more=news.has_more)
