"""What tells a list that it may be out of date."""

from pynamodb.attributes import UnicodeAttribute

from postroom.storage.items.base import Item, Key, new_id


class NewsMark(Item, discriminator="news_mark"):
    """Written afresh whenever the team's outbox has had news, since the events themselves soon go."""

    id = UnicodeAttribute(default_for_new=new_id)

    @staticmethod
    def at(team: str) -> Key["NewsMark"]:
        return Key(f"news#{team}", "news")

    def place(self) -> Key["NewsMark"]:
        return self.at(self.team)
