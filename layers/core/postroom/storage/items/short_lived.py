"""What a client holds for a short while: a sign-in code, and its place in a list."""

import secrets

from pynamodb.attributes import UnicodeAttribute, UTCDateTimeAttribute

from postroom.storage.items.base import Item, Json, Key


class SignInCode(Item, discriminator="sign_in_code"):
    """A one-time code for signing in. Only its hash is stored, and it is deleted when it is used."""

    hash = UnicodeAttribute()
    member_id = UnicodeAttribute()
    role = UnicodeAttribute()  # when it was issued; a promotion since then voids it
    expires_at = UTCDateTimeAttribute()
    access_until = UTCDateTimeAttribute(null=True)  # when the token that asked for it expires
    sponsors = Json[list[str]](default=list)  # these three as the session's token will have them
    role_limit = UnicodeAttribute(null=True)
    makers = Json[list[str]](default=list)

    @staticmethod
    def at(hash: str) -> Key["SignInCode"]:
        return Key(f"sign-in#{hash}", "code")

    def place(self) -> Key["SignInCode"]:
        return self.at(self.hash)


class Bookmark(Item, discriminator="bookmark"):
    """What a cursor stands for. The position stays here, since it may name a document that its reader cannot see."""

    id = UnicodeAttribute(default_for_new=lambda: secrets.token_hex(16))
    list_id = UnicodeAttribute()
    position = UnicodeAttribute()

    @staticmethod
    def at(team: str, id: str) -> Key["Bookmark"]:
        return Key(f"bookmark#{team}#{id}", "bookmark")
