"""A SEPA credit transfer file: ISO 20022's pain.001.001.09."""

import re
from collections.abc import Mapping
from datetime import datetime

from anyascii import anyascii
from lxml import etree
from lxml.builder import ElementMaker

from postroom.invoices.banks import has_address, needing_an_address
from postroom.invoices.transfers import MAX_REFERENCE, Transfer

MEDIA_TYPE = "application/xml"
_NAMESPACE = "urn:iso:std:iso:20022:tech:xsd:pain.001.001.09"
_MAX_NAME = 70
_ADDRESS = {
    "street": ("StrtNm", 70),
    "postcode": ("PstCd", 16),
    "town": ("TwnNm", 35),
    "country": ("Ctry", 2),
}
E = ElementMaker(namespace=_NAMESPACE, nsmap={None: _NAMESPACE})


def credit_transfers(
    id: str, made_at: datetime, day: str, debtor: Mapping[str, str], transfers: Mapping[str, Transfer]
) -> bytes:
    """The pain.001 XML. `debtor` is the company as the policy has it; `transfers` go by end-to-end id."""
    count, total = str(len(transfers)), str(sum(each.amount for each in transfers.values()))
    name = _plain(debtor["name"], _MAX_NAME)
    bank = E.BICFI(debtor["bic"]) if debtor.get("bic") else E.Othr(E.Id("NOTPROVIDED"))
    is_needed = needing_an_address(debtor, [each.iban for each in transfers.values()])
    address = [_address(debtor)] if is_needed and has_address(debtor) else []
    header = E.GrpHdr(
        E.MsgId(id),
        E.CreDtTm(f"{made_at:%Y-%m-%dT%H:%M:%SZ}"),
        E.NbOfTxs(count),
        E.CtrlSum(total),
        E.InitgPty(E.Nm(name)),
    )
    batch = E.PmtInf(
        E.PmtInfId(id),
        E.PmtMtd("TRF"),
        E.NbOfTxs(count),
        E.CtrlSum(total),
        E.PmtTpInf(E.SvcLvl(E.Cd("SEPA"))),
        E.ReqdExctnDt(E.Dt(day)),
        E.Dbtr(E.Nm(name), *address),
        E.DbtrAcct(E.Id(E.IBAN(debtor["iban"]))),
        E.DbtrAgt(E.FinInstnId(bank)),
        E.ChrgBr("SLEV"),
        *(_transfer(*each) for each in transfers.items()),
    )
    document = E.Document(E.CstmrCdtTrfInitn(header, batch))
    return etree.tostring(document, xml_declaration=True, encoding="UTF-8", pretty_print=True)


def _address(debtor: Mapping[str, str]) -> etree._Element:
    parts = (E(tag, _plain(debtor[name], most)) for name, (tag, most) in _ADDRESS.items() if debtor.get(name))
    address: etree._Element = E.PstlAdr(*parts)
    return address


def _transfer(id: str, transfer: Transfer) -> etree._Element:
    if found := transfer.structured:
        issuer = [E.Issr(found.scheme.issuer)] if found.scheme.issuer else []
        reference = E.Strd(E.CdtrRefInf(E.Tp(E.CdOrPrtry(E.Cd("SCOR")), *issuer), E.Ref(found.code)))
    else:
        reference = E.Ustrd(_plain(transfer.reference, MAX_REFERENCE))
    vendor = [E.UltmtCdtr(E.Nm(_plain(transfer.on_behalf_of, _MAX_NAME)))] if transfer.on_behalf_of else []
    element: etree._Element = E.CdtTrfTxInf(
        E.PmtId(E.EndToEndId(id)),
        E.Amt(E.InstdAmt(str(transfer.amount), Ccy="EUR")),
        E.Cdtr(E.Nm(_plain(transfer.name, _MAX_NAME))),
        E.CdtrAcct(E.Id(E.IBAN(transfer.iban))),
        *vendor,
        E.RmtInf(reference),
    )
    return element


def _plain(text: str, most: int) -> str:
    """The text in the few Latin characters that every SEPA bank must take, cut to `most` of them."""
    latin = " ".join(anyascii(text).replace("&", "+").split())
    return re.sub(r"[^A-Za-z0-9/?:().,'+ -]", ".", latin)[:most].strip() or "."
