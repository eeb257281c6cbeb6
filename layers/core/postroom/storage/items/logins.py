"""Who may come in through the company's sign-in provider."""

from pynamodb.attributes import UnicodeAttribute

from postroom.storage.items.base import Item, Key, Listing, digest


class Login(Item, discriminator="login"):
    """Leads from an address, or from an account at the provider, to a member. It holds only their hash.

    It outlasts the member, so that an allowed domain does not bring back someone who was removed.
    """

    id = UnicodeAttribute()
    member_id = UnicodeAttribute()

    @staticmethod
    def id_of_address(address: str) -> str:
        return digest("address", address)

    @staticmethod
    def id_of_account(issuer: str, subject: str) -> str:
        return digest("account", issuer, subject)

    @staticmethod
    def at(team: str, id: str) -> Key["Login"]:
        return Key(f"team#{team}", f"login#{id}")


class AllowedDomain(Item, discriminator="domain"):
    id = UnicodeAttribute()  # the domain
    role = UnicodeAttribute()

    @staticmethod
    def at(team: str, domain: str) -> Key["AllowedDomain"]:
        return Key(f"team#{team}", f"domain#{domain}")

    @staticmethod
    def of(team: str) -> Listing["AllowedDomain"]:
        return Listing(f"team#{team}", "domain#")
