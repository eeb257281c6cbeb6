"""Who is to be paid, where that is not the vendor: a factor, or another holder of the account."""

from postroom.extraction.field_values import Fields, folded, text_in
from postroom.invoices.identity import differ_in_legal_form, legal_forms, name_words
from postroom.patterns import lazy_pattern

# In the place for an account's holder, issuers also write what they call the account, or its bank.
_AN_ACCOUNT = lazy_pattern(
    r"konto|rekening|\b(?:account|acct|compte|conto|cuenta|iban|sepa|eur|usd|gbp|chf)\b"
)
_A_BANK = lazy_pattern(
    r"bank|banque|banc[ao]\b|sparkasse|raiffeisen|\b(?:caixa|caisse|credit|bnp|abn|ing|kbc|societe generale|intesa"
    r"|unicredit|santander|barclays|nordea|hsbc|lloyds|natwest|bbva|ubs|postfinance)\b"
)
_FORMS_IN_FULL = lazy_pattern(
    r"\b(?:(?:aktien|kommandit)?gesellschaft|mit beschr\w+ haftung|haftungsbeschr\w+|(?:besloten|naamloze) vennootschap"
    r"|sociedad (?:limitada|anonima)|societe anonyme|spo\wka (?:akcyjna|z ogr\w+ odp\w+))\b"
)


def is_another(name: str, vendor: str) -> bool:
    """Whether they are two parties. Unless both are legal names, one may be a longer or shorter form of the other."""
    ours, theirs = (name_words(_FORMS_IN_FULL.sub("", folded(each))) for each in (name, vendor))
    if not ours or differ_in_legal_form(name, vendor):
        return bool(ours)
    if "".join(ours) == "".join(theirs) or folded(vendor).startswith(folded(name)):  # the field may be short
        return False
    is_a_form = set(ours) <= set(theirs) or set(theirs) <= set(ours)
    return bool(legal_forms(name) and legal_forms(vendor)) or not is_a_form


def names_a_holder(account_name: str) -> bool:
    """Whether it is a company's or a person's name, and no bank's."""
    plain = folded(account_name)
    is_other = _AN_ACCOUNT.search(plain) or _A_BANK.search(plain)
    return "factor" in plain or (sum(len(word) > 1 for word in plain.split()) > 1 and not is_other)


def payee_of(fields: Fields) -> str:
    """Empty if the vendor itself is paid."""
    payee = text_in(fields, "payee")
    return payee if is_another(payee, text_in(fields, "vendor")) else ""
