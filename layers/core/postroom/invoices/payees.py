"""Who is to be paid, where that is not the vendor: a factor, or another holder of the account."""

from postroom.extraction.field_values import Fields, folded, text_in
from postroom.invoices.identity import differ_in_legal_form, legal_forms, name_words
from postroom.patterns import lazy_pattern

# In the place for an account's holder, issuers also write what they call the account, or its bank.
_NO_HOLDER = lazy_pattern(
    r"kont[oi]\b|\b(?:account|acct|compte|conto|cuenta|iban|sepa|eur|euro|usd|gbp|chf|n ?a|none)\b|rekening\b"
    r"|bank|banque|banc[ao]\b|sparkasse|raiffeisen|\bcaixa|\bcaisse|^[^a-z]*$"
)


def is_another(name: str, vendor: str) -> bool:
    """Whether they are two parties. Unless both are legal names, one may be a longer or shorter form of the other."""
    ours, theirs = name_words(name), name_words(vendor)
    if not ours or differ_in_legal_form(name, vendor):
        return bool(ours)
    if "".join(ours) == "".join(theirs):
        return False
    is_a_form = set(ours) <= set(theirs) or set(theirs) <= set(ours)
    return bool(legal_forms(name) and legal_forms(vendor)) or not is_a_form


def names_a_holder(account_name: str) -> bool:
    plain = folded(account_name)
    return "factor" in plain or not (plain.isascii() and _NO_HOLDER.search(plain))


def payee_of(fields: Fields) -> str:
    """Empty if the vendor itself is paid."""
    payee = text_in(fields, "payee")
    return payee if is_another(payee, text_in(fields, "vendor")) else ""
